import json

import pytest
from support.training import TINY

from rlco_policy.errors import RlcoError
from rlco_training.commands import ablate, bench
from rlco_training.config import preset
from rlco_training.run import checkpoint
from rlco_training.run.log import read_metrics
from rlco_training.studies.arms import STUDIES


@pytest.fixture
def tiny(tmp_path):
    (tmp_path / "tiny.yaml").write_text(json.dumps(TINY | {"checkpoint_every": 1}))
    return ["--preset", "cpu", "--config", str(tmp_path / "tiny.yaml"), "--json"]


def test_a_study_pools_seeds_and_resumes_where_it_stopped(tiny, tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(STUDIES, "variants", {name: STUDIES["variants"][name] for name in ("Baseline", "RLCO")})
    out = tmp_path / "study"
    command = ["variants", "--seeds", "2", "--out", str(out), *tiny]
    assert ablate.main(command) == 0
    tracking = json.loads(capsys.readouterr().out)["variants"]["arms"]["Baseline"]["tracking"]
    finals = [read_metrics(out / f"baseline-seed{seed}")[-1]["tracking"] for seed in (0, 1)]
    assert tracking["value"] == pytest.approx(sum(finals) / 2, abs=1e-4)
    assert tracking["low"] < min(finals) < max(finals) < tracking["high"]
    assert all(figure in (out / "variants.html").read_text() for figure in ("Figure 11", "Figure 12", "Figure 4"))

    finished, stopped = out / "baseline-seed0" / "policy.onnx", out / "rlco-seed0"
    written, first_row = finished.stat().st_mtime_ns, read_metrics(stopped)[0]
    checkpoint.newest_in(stopped).unlink()
    assert ablate.main([*command, "--seeds", "1"]) == 0
    assert (finished.stat().st_mtime_ns, read_metrics(stopped)[0]) == (written, first_row)
    assert checkpoint.load(stopped).iteration == 2
    with pytest.raises(RlcoError, match="other settings"):
        ablate.main(["variants", "--preset", "cpu", "--out", str(out)])


def test_the_arms_of_every_study_differ_and_shared_arms_agree():
    by_key = {}
    for arms in STUDIES.values():
        configs = {arm.key: arm.config(preset("paper"), 0) for arm in arms.values()}
        assert len(set(configs.values())) == len(arms)
        assert all(by_key.setdefault(key, config) == config for key, config in configs.items())


def test_bench_reports_both_simulators_and_training(tiny, capsys):
    assert bench.main([*tiny, "--seconds", "0.05", "--envs", "48"]) == 0
    figures = json.loads(capsys.readouterr().out)
    (training,) = figures["training"]
    assert training["robots"] == 48
    assert min(figures["fused_steps_per_second"], figures["mujoco_steps_per_second"], *training.values()) > 0
    assert "CPU" in figures["hardware"]
