import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TRAINER_ONLY = {"rlco_training", "torch"}
FORBIDDEN = {
    "src/rlco_policy/rlco_policy": TRAINER_ONLY | {"rlco_bringup", "rlco_sim", "numba", "mujoco"},
    "src/rlco_bringup/rlco_bringup": TRAINER_ONLY | {"numba"},
    "training_sim/rlco_sim": {"rlco_bringup", "rlco_training", "rclpy"},
    "src/rlco_training/rlco_training": {"rlco_bringup", "rclpy"},
}


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


@pytest.mark.parametrize("package", FORBIDDEN)
def test_imports_run_one_way(package):
    files = list((ROOT / package).rglob("*.py"))
    assert files
    assert not {(file.name, name) for file in files for name in imported_by(file) if name in FORBIDDEN[package]}
