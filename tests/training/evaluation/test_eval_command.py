import json
import subprocess
import sys

import pytest
from support.policies import policy_file

from rlco_bringup.resources import DEFAULT_POLICY
from rlco_policy.errors import RlcoError
from rlco_training.commands.evaluate import main
from rlco_training.evaluation.conditions import HARSH, Protocol
from rlco_training.evaluation.events import EVENTS


def test_json_and_the_report_hold_what_one_process_would_measure(tmp_path, capsys, walker):
    statue = policy_file(tmp_path / "<img src=x>.onnx")
    options = ["--only", "gait,drift", "--harsh", "--seed", "5", "--effort", "0.1", "--json", "--out", str(tmp_path)]
    assert main([str(DEFAULT_POLICY), str(statue), *options]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == json.loads((tmp_path / "scores.json").read_text())
    expected = EVENTS["gait"].run(walker, Protocol(HARSH, seed=5, effort=0.1)).to_data()
    assert expected.items() <= printed["policies"]["default"]["scores"].items()
    assert "stairs_up_cm" not in printed["policies"]["<img src=x>"]["scores"]
    report = (tmp_path / "report.html").read_text()
    assert "&lt;img src=x&gt;" in report and "<img" not in report


def test_files_of_one_name_are_told_apart_and_a_conditions_file_is_obeyed(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for run in ("a", "b"):
        (tmp_path / run).mkdir()
        policy_file(tmp_path / run / "policy.onnx")
    (tmp_path / "ice.yaml").write_bytes(b"\xef\xbb\xbffriction: [1e-1, 0.2]\r\n")
    main(["a/policy.onnx", "b/policy.onnx", "--only", "push", "--effort", "0.1", "--conditions", "ice.yaml"])
    assert capsys.readouterr().out.split()[:2] == ["a/policy", "b/policy"]
    (scores,) = tmp_path.glob("runs/*/scores.json")
    assert json.loads(scores.read_text())["conditions"]["friction"] == [0.1, 0.2]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["good.onnx", "--only", "stairs"], "no event 'stairs'"),
        (["good.onnx", "missing.onnx"], "missing.onnx: no such file"),
        (["good.onnx", "typo.yaml"], "typo.yaml: not a whole"),
        (["good.onnx", "--conditions", "typo.yaml"], "typo.yaml: fiction: unknown key"),
        (["good.onnx", "--effort", "nan"], "effort"),
        (["good.onnx", "--seed", "-1"], "seed"),
        (["good.onnx", "--workers", "0"], "workers"),
        (["good.onnx", "--out", "."], "report.html exists"),
        ([], "at least one policy file"),
    ],
)
def test_bad_input_is_refused_before_any_work(tmp_path, monkeypatch, arguments, complaint):
    monkeypatch.chdir(tmp_path)
    policy_file(tmp_path / "good.onnx")
    (tmp_path / "typo.yaml").write_text("fiction: [0.1, 0.2]")
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(RlcoError, match=complaint):
        main(arguments)
    assert not (tmp_path / "runs").exists() and (tmp_path / "report.html").read_text() == "mine"


def test_scoring_and_importing_do_not_load_torch():
    modules = "rlco_training.commands.evaluate, rlco_training.commands.adopt, rlco_training.evaluation.fused"
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'torch' not in sys.modules"], check=True)
