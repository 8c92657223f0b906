from setuptools import find_packages, setup

VERBS = ("train", "export", "eval", "import", "ablate", "bench")

setup(
    name="rlco_training",
    version="0.1.0",
    packages=find_packages(),
    package_data={"rlco_training": ["*/*.yaml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rlco_training"]),
        ("share/rlco_training", ["package.xml"]),
    ],
    entry_points={"rlco.verbs": [f"{verb} = rlco_training.verbs:{verb.upper()}" for verb in VERBS]},
)
