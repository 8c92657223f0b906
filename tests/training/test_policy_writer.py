import numpy as np
import pytest
from support.policies import policy_bytes, policy_model

from rlco_policy import go2
from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy
from rlco_training.policy_writer import seal, write_policy

METADATA = Policy(policy_bytes(), "sound").metadata


def true_targets(history, clock):
    return go2.STANDING_POSE + 0.01 * history.sum() + 0.1 * clock


def test_a_written_policy_carries_checks_from_its_source(tmp_path):
    graph = policy_model(history=3, weights=0.01, clock_gain=0.1)
    write_policy(seal(graph, METADATA, "new", true_targets), tmp_path / "new" / "policy.onnx")
    (written,) = (tmp_path / "new").iterdir()
    checks = Policy.load(written).metadata.checks
    assert len({check.clock for check in checks}) > 1
    for check in checks:
        assert check.joint_target == pytest.approx(true_targets(np.array(check.history), check.clock), abs=1e-5)


def test_an_export_that_lost_a_scale_is_refused():
    with pytest.raises(RlcoError, match="reference check"):
        seal(policy_model(history=3, weights=0.02, clock_gain=0.1), METADATA, "new", true_targets)


def test_non_finite_weights_are_refused_by_name():
    with pytest.raises(RlcoError, match="`weights` are not finite"):
        seal(policy_model(weights=np.inf), METADATA, "new")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    path = tmp_path / "policy.onnx"
    path.write_bytes(b"old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_policy(Policy(policy_bytes(), "new"), path)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"
