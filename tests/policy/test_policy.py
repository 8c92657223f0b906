import re
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from support.bad_policies import BAD_POLICIES, external_data
from support.policies import policy_bytes

from rlco_policy import go2
from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1.onnx"


@pytest.mark.parametrize("kind", BAD_POLICIES)
def test_a_bad_file_is_refused_in_one_line_that_names_it_and_the_reason(kind):
    data, reason = BAD_POLICIES[kind]
    with pytest.raises(RlcoError, match=rf"^bad\.onnx: [^\n]*{re.escape(reason)}[^\n]*$"):
        Policy(data, "bad.onnx")


def test_a_file_cut_off_at_any_point_is_refused():
    data = policy_bytes()
    for length in range(0, len(data), 7):
        with pytest.raises(RlcoError):
            Policy(data[:length], "cut.onnx")


def test_missing_and_oversized_files_and_folders_are_refused(tmp_path):
    with (tmp_path / "big.onnx").open("wb") as big:
        big.truncate(64 * 2**20 + 1)
    for path, reason in ((tmp_path / "big.onnx", "64 MB"), (tmp_path / "no.onnx", "no such"), (tmp_path, "no such")):
        with pytest.raises(RlcoError, match=reason):
            Policy.load(path)


@pytest.mark.parametrize("location", ["weights.bin", "{}/weights.bin", "../../../../..{}/weights.bin"])
def test_external_data_is_refused_even_when_it_is_there_to_be_read(tmp_path, monkeypatch, location):
    data, weights = external_data(location.format(tmp_path))
    (tmp_path / "weights.bin").write_bytes(weights)
    (tmp_path / "split.onnx").write_bytes(data)
    monkeypatch.chdir(tmp_path)
    if location == "weights.bin":
        onnxruntime.InferenceSession("split.onnx")  # the pair is sound
    with pytest.raises(RlcoError, match="self-contained"):
        Policy.load(tmp_path / "split.onnx")


@pytest.mark.parametrize("provider", ["cuda", "tensorrt"])
def test_an_absent_gpu_provider_is_an_error_not_a_fallback(monkeypatch, provider):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(RlcoError, match="install onnxruntime-gpu"):
        Policy(policy_bytes(), "sound.onnx", provider)


def test_the_format_1_fixture_still_opens_and_gives_its_targets():
    policy = Policy.load(FORMAT_1)
    outputs = policy.run(np.ones((2, 45), np.float32), clock=2.0)
    assert len(policy.metadata.checks) == 1
    np.testing.assert_allclose(outputs["joint_target"], go2.STANDING_POSE + 90 * 0.001 + 2 * 0.01, atol=1e-5)
    np.testing.assert_allclose(outputs["base_velocity"], [0.5, 0, 0])
