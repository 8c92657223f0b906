"""Repeat the papers' studies over seeds. Run the same command again to carry on after a stop."""

import json
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import tyro

from rlco_policy.errors import RlcoError
from rlco_training.atomic import write_atomically
from rlco_training.config import Config, Preset, fitting_preset, preset
from rlco_training.evaluation.presentation import terminal_table
from rlco_training.hardware import HardwareConfig
from rlco_training.studies import report, runs
from rlco_training.studies.arms import CPU_SETTINGS, STUDIES, Arm, Study
from rlco_training.studies.latents import map_latents

_MAX_SEEDS = 100


@dataclass(frozen=True)
class Options:
    studies: tyro.conf.Positional[tuple[Study, ...]]
    out: Path
    """Gets a folder per run, and STUDY.html and STUDY.json. Studies in one folder share their common runs."""
    seeds: int = 3
    preset: Preset | None = None
    """Without it: `default` on a GPU, `cpu` otherwise."""
    config: Path | None = None
    """A YAML file of settings for every arm, as for `rlco train`."""
    iterations: int = 400
    envs: int | None = None
    json: bool = False


def main(argv: list[str]) -> int:
    options = tyro.cli(Options, args=argv, prog="rlco ablate", description=__doc__)
    if not options.studies:
        raise RlcoError(f"name a study: {', '.join(STUDIES)}")
    if not 1 <= options.seeds <= _MAX_SEEDS:
        raise RlcoError(f"--seeds must be from 1 to {_MAX_SEEDS}")
    base, measure, documents = _base_config(options), cache(runs.measure), {}
    for study in options.studies:
        folders = {name: _train_arm(arm, base, options) for name, arm in STUDIES[study].items()}
        arms = {name: [measure(folder) for folder in seeds] for name, seeds in folders.items()}
        results, scale = report.pooled(arms), report.scale(base, options.seeds)
        latents = map_latents(folders["RLCO"][0]) if study == "variants" else None
        scores = {name: {k: v for part in results.values() for k, v in part[name].to_data().items()} for name in arms}
        documents[study] = {"scale": scale, "arms": scores} | ({"latent_accuracy": latents.accuracy} if latents else {})
        page = options.out / f"{study}.html"
        write_atomically(page, report.page(study, f"{scale}.", arms, latents).encode())
        write_atomically(page.with_suffix(".json"), json.dumps(documents[study], indent=1).encode())
        if not options.json:
            print(f"{study}: {scale}\n{terminal_table(results)}")
        print(f"Report: {page}", file=sys.stderr)
    if options.json:
        print(json.dumps(documents, indent=1))
    return 0


def _base_config(options: Options) -> Config:
    """k must reach 1 within a short run, or the cost critic would hardly take part."""
    name = options.preset or fitting_preset(HardwareConfig())
    config = preset(name).with_file(CPU_SETTINGS if name == "cpu" else None)
    config = config.changed({"iterations": options.iterations, "envs": options.envs or config.envs}, "flags")
    config = config.changed({"ppo": {"full_cost_at": min(config.ppo.full_cost_at, options.iterations)}}, "flags")
    return config.with_file(options.config)


def _train_arm(arm: Arm, base: Config, options: Options) -> list[Path]:
    runs.forget_compiled_code()
    folders = [options.out / f"{arm.key}-seed{seed}" for seed in range(options.seeds)]
    for seed, folder in enumerate(folders):
        runs.complete(arm.config(base, seed), folder)
    return folders
