from setuptools import find_packages, setup

setup(
    name="rlco_policy",
    version="0.1.0",
    packages=find_packages(),
    package_data={"rlco_policy": ["controls/*.yaml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rlco_policy"]),
        ("share/rlco_policy", ["package.xml"]),
    ],
)
