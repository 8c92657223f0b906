import hashlib
import json

import pytest
from support.policies import policy_file

from rlco_bringup import cli


@pytest.fixture
def inspect(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["rlco", "inspect", *map(str, arguments)])
        return cli.main(), *capsys.readouterr()

    return run


def test_it_says_what_a_file_is_and_keeps_control_characters_from_the_terminal(inspect, tmp_path):
    status, out, _ = inspect(policy_file(tmp_path / "a b.onnx", history=6, provenance={"seed": "7\x1b[2J"}))
    assert status == 0
    assert all(words in out for words in ("history of 6", "vx -1 to 1", "seed: 7?[2J", "ms on cpu"))


def test_json_holds_the_id_and_the_whole_provenance(inspect, tmp_path):
    path = policy_file(tmp_path / "a.onnx", clock_gain=0.0, provenance={"config": {"note": "x" * 500}})
    facts = json.loads(inspect(path, "--json")[1])
    assert facts["id"] == hashlib.sha256(path.read_bytes()).hexdigest()[:12]
    assert (facts["clock"], facts["provenance"]) == (True, {"config": {"note": "x" * 500}})


def test_a_bad_file_gets_one_line_and_a_failing_status(inspect, tmp_path):
    status, out, err = inspect(policy_file(tmp_path / "a.onnx", format=2))
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert "a.onnx: policy format 2" in err
