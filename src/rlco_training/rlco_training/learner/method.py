"""Which of the two papers' methods a learner uses, and how large its networks are."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Le, Len

from rlco_policy.frame import MAX_HISTORY
from rlco_training.bounds import Positive, Share, Width

Variant = Literal["baseline", "costnet", "contrasnet", "asymmetricnet", "rlco"]
Symmetry = Literal["none", "dup", "loss", "phase", "net"]
_Layers = Annotated[tuple[Width, ...], Len(1, 8)]


@dataclass(frozen=True)
class NetworkConfig:
    history_encoder: _Layers = (256, 128)
    """The last layer is the latent z."""
    estimator: _Layers = (128,)
    fusion: _Layers = (128,)
    actor: _Layers = (512, 256, 128)
    reward_critic: _Layers = (512, 256, 128)
    cost_critic: _Layers = (128, 128)
    spread_critic: _Layers = (32,)
    privileged_encoder: _Layers = (64,)
    terrain_encoder: _Layers = (128,)
    teacher_latent: Width = 16
    """Of each of those two encoders."""
    projector: _Layers = (128, 64)
    """The last layer is the embedding that the contrastive losses compare."""
    first_std: Positive = 1.0
    """Of the exploration noise, in units of action."""


@dataclass(frozen=True)
class Method:
    variant: Variant = "rlco"
    """RLCO, or one of the paper's ablations."""
    symmetry: Symmetry = "net"
    window: Annotated[int, Ge(0), Le(MAX_HISTORY - 1)] = 6
    """The policy sees frames t - window to t."""
    gait_period: Positive = 0.48
    """Seconds per cycle of the PHASE method's clock."""
    levelling: Share = 0.5
    """Advantages are divided by their expected size to this power, so that calm states are heard beside wild ones."""
    network: NetworkConfig = NetworkConfig()

    @property
    def frames(self) -> int:
        return self.window + 1

    @property
    def uses_privileged(self) -> bool:
        return self.variant in ("asymmetricnet", "rlco")

    @property
    def uses_costs(self) -> bool:
        return self.variant in ("costnet", "rlco")

    @property
    def uses_contrast(self) -> bool:
        return self.variant in ("contrasnet", "rlco")
