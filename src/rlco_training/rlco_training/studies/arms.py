"""What each study compares. An arm is a few settings laid over one shared configuration."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from rlco_training.config import Config

Study = Literal["variants", "windows", "symmetry", "contrastive"]
CPU_SETTINGS = Path(__file__).with_name("cpu.yaml")


class Arm(NamedTuple):
    key: str
    """Names its runs' folders. Studies that share an arm share its runs."""
    changes: dict[str, Any]

    def config(self, base: Config, seed: int) -> Config:
        plain = {"variant": "rlco", "symmetry": "none", "window": 6, "seed": seed}
        return base.changed(plain | self.changes, f"arm {self.key}")


def _contrastive(key: str, weight: float = 1.0, clip: float = 0.0, stop_gradient: bool = False) -> Arm:
    losses = {"redundancy": weight, "temporal": weight, "contrastive_clip": clip, "stop_gradient": stop_gradient}
    return Arm(f"contrastive-{key}", {"losses": losses})


_RLCO = Arm("rlco", {})
_ABLATIONS = ("Baseline", "CostNet", "ContrasNet", "AsymmetricNet")
_METHODS = ("DUP", "LOSS", "PHASE", "NET")

STUDIES: dict[Study, dict[str, Arm]] = {
    "variants": {name: Arm(name.lower(), {"variant": name.lower()}) for name in _ABLATIONS} | {"RLCO": _RLCO},
    "windows": {"t-3": Arm("window-3", {"window": 3}), "t-6": _RLCO, "t-9": Arm("window-9", {"window": 9})},
    "symmetry": {"None": _RLCO} | {name: Arm(name.lower(), {"symmetry": name.lower()}) for name in _METHODS},
    "contrastive": {
        "Weight 1": _contrastive("printed"),
        "Weight 1, own clip": _contrastive("clipped", clip=0.1),
        "Weight 1, stop-gradient": _contrastive("stopped", stop_gradient=True),
        "Weight 0.01": _contrastive("light", weight=0.01),
    },
}
