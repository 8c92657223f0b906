"""The ground that robots train on, and the terrain curriculum that moves them between its levels (section 3.4)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
import torch
from annotated_types import Ge, Le
from torch import Tensor, nn

from rlco_sim import tiles
from rlco_sim.ground import Ground
from rlco_training.bounds import Positive, Share
from rlco_training.task.labels import distinct
from rlco_training.task.sampling import replace

TERRAIN_LENGTH = tiles.TILE_SIDE / 2
_MAX_TILES = 600
_SOLID_EFFORT = 1.5 * TERRAIN_LENGTH


@dataclass(frozen=True)
class Obstacle:
    columns: Annotated[int, Ge(0), Le(12)]
    """Its share of the robots. Each column is drawn afresh."""
    hardest: Annotated[float, Ge(0), Le(1)]
    """Height in metres at the top level."""


@dataclass(frozen=True)
class Slope(Obstacle):
    hardest: Annotated[float, Ge(0), Le(60)]
    """Degrees at the top level."""


@dataclass(frozen=True)
class TerrainConfig:
    flat_columns: Annotated[int, Ge(1), Le(12)] = 10
    rough: Obstacle = Obstacle(1, 0.12)
    slope_up: Slope = Slope(3, 43)
    slope_down: Slope = Slope(1, 38)
    stairs_up: Obstacle = Obstacle(6, 0.315)
    stairs_down: Obstacle = Obstacle(3, 0.46)
    ledges: Obstacle = Obstacle(3, 0.355)
    boxes: Obstacle = Obstacle(1, 0.25)
    short_flights: Obstacle = Obstacle(0, 0.22)
    """Ordinary steps, which a long run otherwise leaves behind for higher ones."""
    levels: Annotated[int, Ge(1), Le(20)] = 10
    promote_past: Share = 0.9
    """Share of the 4 m from a tile's centre to its edge."""
    demote_under: Share = 0.6
    demote_for_blows: bool = True
    """A hard blow to the head or trunk costs a level, so that robots practise where they can learn to avoid one."""
    graduate_bias: Positive = 2.0
    """Past the top, a robot gets a random level: 1 is uniform, and more favours the hard ones."""

    def __post_init__(self) -> None:
        if self.demote_under > self.promote_past:
            raise ValueError("demote_under is above promote_past")
        if self.levels * sum(kind.columns for kind in terrain_kinds(self)) > _MAX_TILES:
            raise ValueError(f"levels x columns is over the limit of {_MAX_TILES} tiles")


class TerrainKind(NamedTuple):
    make: tiles.TileMaker
    columns: int
    hardest: float


def terrain_kinds(config: TerrainConfig, extra: Sequence[TerrainKind] = ()) -> list[TerrainKind]:
    """Flat ground comes first."""
    obstacles = {
        tiles.rough: config.rough,
        tiles.slope_up: config.slope_up,
        tiles.slope_down: config.slope_down,
        tiles.stairs_up: config.stairs_up,
        tiles.stairs_down: config.stairs_down,
        tiles.ledges: config.ledges,
        tiles.boxes: config.boxes,
        tiles.short_flights: config.short_flights,
    }
    kinds = [TerrainKind(make, obstacle.columns, obstacle.hardest) for make, obstacle in obstacles.items()]
    return [kind for kind in (TerrainKind(tiles.flat, config.flat_columns, 0), *kinds, *extra) if kind.columns]


def build_tiles(kinds: Sequence[TerrainKind], levels: int, seed: int) -> list[Ground]:
    """Column by column, easiest first."""
    rng = np.random.default_rng(seed)
    columns = [kind for kind in kinds for _ in range(kind.columns)]
    return [kind.make(kind.hardest * (level + 1) / levels, rng) for kind in columns for level in range(levels)]


class TerrainCurriculum(nn.Module):
    """A robot keeps its column, and changes level between episodes."""

    def __init__(self, config: TerrainConfig, kinds: Sequence[TerrainKind], count: int) -> None:
        super().__init__()
        self.config, self.names = config, distinct([kind.make.__name__ for kind in kinds])
        kind_of_column = torch.tensor([index for index, kind in enumerate(kinds) for _ in range(kind.columns)])
        self.column = nn.Buffer(torch.arange(count) * len(kind_of_column) // count, persistent=False)
        self.kind = nn.Buffer(kind_of_column[self.column], persistent=False)
        self.on_flat = nn.Buffer(self.kind == 0, persistent=False)
        self.level = nn.Buffer(torch.randint(min(3, config.levels), (count,)).float())

    @property
    def tile(self) -> Tensor:
        return self.column * self.config.levels + self.level

    def grade(self, ended: Tensor, reached: Tensor, fell: Tensor, commanded: Tensor, struck: Tensor) -> None:
        """A robot that was never asked to go far is not demoted for staying near the centre."""
        config = self.config
        struck = struck & config.demote_for_blows
        promoted = (reached > config.promote_past * TERRAIN_LENGTH) & ~struck
        demoted = ((reached < config.demote_under * TERRAIN_LENGTH) & (fell | (commanded > _SOLID_EFFORT))) | struck
        level = (self.level + promoted.float() - demoted.float()).clamp(min=0)
        drawn = (torch.rand_like(level) ** (1 / config.graduate_bias) * config.levels).floor()
        replace(self.level, ended, torch.where(level < config.levels, level, drawn.clamp(max=config.levels - 1)))

    def mean_levels(self) -> dict[str, Tensor]:
        members = self.kind == torch.arange(len(self.names), device=self.kind.device)[:, None]
        means = (members * self.level).sum(1) / members.sum(1).clamp(min=1)
        return dict(zip(self.names[1:], means[1:], strict=True))
