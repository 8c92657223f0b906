"""The four Python packages build two ways, and each way must carry every file."""

import shutil
import subprocess
import sys
import zipfile
from configparser import ConfigParser
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PACKAGES = {
    "rlco_bringup": "src/rlco_bringup",
    "rlco_policy": "src/rlco_policy",
    "rlco_sim": "training_sim",
    "rlco_training": "src/rlco_training",
}
LEFT_BY_TOOLS = shutil.ignore_patterns("__pycache__", "*.egg-info")


def files_of(folder):
    return {path.relative_to(folder.parent).as_posix() for path in folder.rglob("*") if path.is_file()}


def entry_points(text):
    parser = ConfigParser()
    parser.read_string(text)
    return {(group, *entry) for group in parser.sections() for entry in parser.items(group)}


def python(folder, *arguments):
    subprocess.run([sys.executable, *map(str, arguments)], cwd=folder, check=True, timeout=120)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy, with its links followed, so that no build litters the checkout."""
    copy = tmp_path_factory.mktemp("source")
    for folder in PACKAGES.values():
        shutil.copytree(ROOT / folder, copy / folder, ignore=LEFT_BY_TOOLS)
    for file in (ROOT / "pyproject.toml", ROOT / "NOTICE", *ROOT.glob("LICENSE*"), *ROOT.glob("README.md")):
        shutil.copy(file, copy)
    return copy


@pytest.fixture(scope="module")
def wheel(source):
    python(source, "-c", "from setuptools import build_meta; build_meta.build_wheel('dist')")
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as archive:
        yield archive


def metadata(wheel, name):
    return wheel.read(next(path for path in wheel.namelist() if path.endswith(f".dist-info/{name}"))).decode()


def test_the_wheel_holds_every_file_of_every_package(source, wheel):
    wanted = set().union(*(files_of(source / folder / name) for name, folder in PACKAGES.items()))
    assert "rlco_bringup/policies/default.onnx" in wanted
    assert {path for path in wheel.namelist() if ".dist-info/" not in path} == wanted


def test_colcons_packages_hold_every_file_and_the_wheels_commands(source, wheel, tmp_path):
    commands = set()
    for name, folder in PACKAGES.items():
        python(source / folder, "setup.py", "-q", "egg_info", "-e", tmp_path, "build_py", "-d", tmp_path)
        assert files_of(tmp_path / name) == files_of(source / folder / name)
        for declared in tmp_path.glob(f"{name}.egg-info/entry_points.txt"):
            commands |= entry_points(declared.read_text())
    assert commands == entry_points(metadata(wheel, "entry_points.txt"))


def test_every_dependency_is_pinned_within_its_range_and_the_robot_gets_no_trainer(wheel):
    lines = (ROOT / "requirements/pins.txt").read_text().splitlines()
    pins = [Requirement(line.partition(" #")[0]) for line in lines if not line.startswith("#")]
    declared = [line.partition(": ") for line in metadata(wheel, "METADATA").splitlines()]
    requirements = [Requirement(value) for key, _, value in declared if key == "Requires-Dist"]
    for requirement in (requirement for requirement in requirements if requirement.name != "rlco"):
        versions = [
            next(iter(pin.specifier)).version for pin in pins if pin.name == canonicalize_name(requirement.name)
        ]
        assert versions, f"pin {requirement.name} in requirements/pins.txt"
        assert all(version in requirement.specifier for version in versions), requirement
    on_the_robot = {requirement.name for requirement in requirements if requirement.marker is None}
    assert not on_the_robot & {"torch", "numba", "numba-cuda", "mujoco"}
