from setuptools import find_packages, setup

setup(
    name="rlco_bringup",
    version="0.1.0",
    packages=find_packages(),
    package_data={"rlco_bringup": ["config/*.xml", "console/*.css", "policies/*.onnx", "rviz/*.rviz"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rlco_bringup"]),
        ("share/rlco_bringup", ["package.xml"]),
        ("share/rlco_bringup/launch", ["launch/go2_walk.launch.py"]),
    ],
    entry_points={"console_scripts": ["rlco = rlco_bringup.cli:main"]},
)
