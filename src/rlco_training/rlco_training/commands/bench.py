"""Measure the simulator beside MuJoCo, and whole training iterations, on this machine."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import tyro
from annotated_types import Gt, Le

from rlco_policy.user_files import validate
from rlco_training.benchmarks.simulators import fused_rate, mujoco_rate
from rlco_training.benchmarks.training import training_speed
from rlco_training.config import Preset, fitting_preset, preset
from rlco_training.hardware import Hardware, HardwareConfig

_PAPER_SAMPLES = 6000 * 4096 * 24


@dataclass(frozen=True)
class Options:
    preset: Preset | None = None
    """Without it: `default` on a GPU, `cpu` otherwise."""
    config: Path | None = None
    """A YAML file of settings, as for `rlco train`."""
    envs: tuple[int, ...] = ()
    """Numbers of robots to train with; by default the preset's."""
    seconds: Annotated[float, Gt(0), Le(3600)] = 5.0
    """Per measurement."""
    json: bool = False


def main(argv: list[str]) -> int:
    options = validate(Options, asdict(tyro.cli(Options, args=argv, prog="rlco bench", description=__doc__)), "flags")
    name = options.preset or fitting_preset(HardwareConfig())
    config = preset(name).with_file(options.config)
    sizes = [config.changed({"envs": count}, "flags") for count in options.envs or (config.envs,)]
    training = [training_speed(size, options.seconds)._asdict() for size in sizes]
    hardware = Hardware(config.changed({"physics": "fused"}, "flags"))
    figures = {
        "hardware": hardware.describe(),
        "preset": name,
        "precision": str(hardware.dtype).removeprefix("torch."),
        "fused_steps_per_second": fused_rate(hardware, config.envs, options.seconds),
        "mujoco_steps_per_second": mujoco_rate(hardware.threads, options.seconds),
        "mujoco_threads": hardware.threads,
        "training": training,
    }
    print(json.dumps(figures, indent=1) if options.json else _text(figures))
    return 0


def _text(figures: dict[str, Any]) -> str:
    fused, mujoco = figures["fused_steps_per_second"], figures["mujoco_steps_per_second"]
    lines = [
        "{hardware}; preset {preset}; networks in {precision}".format(**figures),
        f"simulator: {fused:,.0f} control steps/s, {fused / mujoco:.1f} times MuJoCo's {mujoco:,.0f} "
        f"on {figures['mujoco_threads']} CPU threads",
        f"{'robots':>8}{'samples/s':>12}{'start-up, s':>14}{'memory, MB':>13}{'590 M samples, min':>21}",
    ]
    for robots, rate, start_up, memory in (row.values() for row in figures["training"]):
        lines.append(
            f"{robots:8}{rate:12,.0f}{start_up:14.1f}{memory:13.0f}{(start_up + _PAPER_SAMPLES / rate) / 60:21.1f}"
        )
    return "\n".join(lines)
