from setuptools import find_packages, setup

setup(
    name="rlco_sim",
    version="0.1.0",
    packages=find_packages(),
    package_data={"rlco_sim": ["report/*.html"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rlco_sim"]),
        ("share/rlco_sim", ["package.xml"]),
    ],
)
