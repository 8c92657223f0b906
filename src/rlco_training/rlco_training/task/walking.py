"""Episodes of walking, for a batch of robots."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import torch
from annotated_types import Ge, Le
from torch import Tensor, nn

from rlco_policy import frame, go2
from rlco_sim.physics import Physics
from rlco_sim.table import Robots, view_robots
from rlco_sim.tiles import TILE_SIDE
from rlco_training.limits import HARD_BLOW_N
from rlco_training.task import observation
from rlco_training.task.commands import CommandConfig, Commands
from rlco_training.task.control import ControlConfig
from rlco_training.task.costs import COST_NAMES, CostConfig, Costs
from rlco_training.task.labels import distinct
from rlco_training.task.observation import Observation, ObservationConfig
from rlco_training.task.randomisation import RandomisationConfig, Randomiser, control_steps
from rlco_training.task.rewards import RewardConfig, RewardTerm, linear_tracking
from rlco_training.task.sampling import clear, constant, per_robot, replace, uniform
from rlco_training.task.starts import Starts
from rlco_training.task.step import CONTACT_FORCE, Step
from rlco_training.task.terrain import (
    TERRAIN_LENGTH,
    TerrainConfig,
    TerrainCurriculum,
    TerrainKind,
    build_tiles,
    terrain_kinds,
)
from rlco_training.task.weighing import Rewards

_FALLEN_UPRIGHTNESS = math.cos(math.radians(60))
"""Short of the tilt at which the bridge damps the robot."""
_LYING_HEIGHT = 0.14
_LEAST_COMMAND = 0.03
_IMPOSSIBLE_SPEED = 200.0
_ERROR_SMOOTHING = go2.CONTROL_DT / 0.25
_EVENTS = ("tracking", "flat_tracking", "episodes", "falls", "episode_reward", "episode_length")


@dataclass(frozen=True)
class TaskConfig:
    episode_seconds: Annotated[float, Ge(0.1), Le(120)] = 20.0
    end_at_tile_edge: bool = True
    """End an episode once its obstacles are crossed, so that more of the samples are of obstacles."""
    cut_at_surprises: bool = True
    """Treat a kick or a new command as a time-out, so that the actions before it get no blame for it."""
    control: ControlConfig = ControlConfig()
    observation: ObservationConfig = ObservationConfig()
    terrain: TerrainConfig = TerrainConfig()
    commands: CommandConfig = CommandConfig()
    randomisation: RandomisationConfig = RandomisationConfig()
    rewards: RewardConfig = RewardConfig()
    costs: CostConfig = CostConfig()


class Extensions(NamedTuple):
    """A user's own additions to the task."""

    rewards: Sequence[RewardTerm] = ()
    terrains: Sequence[TerrainKind] = ()

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.rewards] + [kind.make.__name__ for kind in self.terrains]


NO_EXTENSIONS = Extensions()


class Outcome(NamedTuple):
    signals: Tensor
    """[robots, 2]: reward and cost."""
    cut: Tensor
    """Whether the return stops here."""
    timed_out: Tensor
    """Cut through no fault of the robot's."""
    tallies: Tensor
    """Sums over the robots, for the log, in the order of `WalkingTask.tally_names`."""


class WalkingTask(nn.Module):
    """A control step is `drive`, `physics.step`, `settle`, `physics.observe`, `observe`. Only curricula are saved."""

    def __init__(
        self, config: TaskConfig, count: int, frames: int, back_end: type[Physics], extensions: Extensions, seed: int
    ) -> None:
        super().__init__()
        self.config, self.rewards = config, Rewards(config.rewards, extensions.rewards)
        kinds = terrain_kinds(config.terrain, extensions.terrains)
        tiles = build_tiles(kinds, config.terrain.levels, seed)
        self.physics = back_end(count, tiles, (TILE_SIDE, TILE_SIDE), config.observation.scan_offsets())
        self.table, self.scan = torch.as_tensor(self.physics.table), torch.as_tensor(self.physics.scan)
        self.terrain, self.commands = TerrainCurriculum(config.terrain, kinds, count), Commands(config.commands, count)
        self.randomiser, self.costs = Randomiser(config.randomisation, config.control, count), Costs(config.costs)

        self.pose, self.noise = constant(go2.STANDING_POSE), constant(config.observation.noise())
        self.starts = Starts(tiles, config.randomisation.slope_grip, count)
        self.history = nn.Buffer(torch.zeros(count, frames, frame.FRAME_SIZE), persistent=False)
        self.targets, self.past_torques = per_robot(count, 36), per_robot(count, 24)
        self.past_speed, self.air_time, self.stance_time = (per_robot(count, size) for size in (12, 4, 4))
        self.age, self.time_left, self.episode_reward = per_robot(count), per_robot(count), per_robot(count)
        self.reached, self.commanded, self.steady_error = per_robot(count), per_robot(count), per_robot(count, 3)
        self.hardest_blow = per_robot(count)
        self.to(self.table.device)
        self._robots = view_robots(self.table)

    @property
    def robots(self) -> Robots:
        """Making the views costs as much as using them, but the compiler must see that they share one table."""
        return view_robots(self.table) if torch.compiler.is_compiling() else self._robots

    @property
    def tally_names(self) -> list[str]:
        rewards = distinct([f"reward/{term.name}" for term in self.rewards.terms])
        return [*rewards, *(f"cost/{name}" for name in COST_NAMES), *_EVENTS, "non_finite"]

    def start(self) -> Observation:
        """New episodes for all, with staggered ends."""
        self.draw_ahead()
        self._reset(self.robots, torch.ones_like(self.age, dtype=torch.bool))
        self.time_left.mul_(torch.rand_like(self.time_left)).floor_().add_(1)
        self.physics.observe()
        return self.observe()

    def draw_ahead(self) -> None:
        """Each robot's next episode and command. A robot that needs two before the next call gets the same again."""
        self.starts.draw(self.randomiser)
        self.commands.draw(self.terrain.on_flat)

    def drive(self, target: Tensor) -> None:
        self.targets.copy_(torch.cat([target.T, self.targets.T[:24]]).T)
        # A motor closes its loop on its own encoder, offset and all.
        self.robots.target.copy_(self.targets[:, :12] - self.randomiser.encoder_offset)

    def settle(self) -> Outcome:
        """Pay for the step just taken, then end and restart episodes."""
        robots = self.robots
        step = self._describe(robots)
        lying = (robots.height < _LYING_HEIGHT) & (robots.trunk_force > CONTACT_FORCE)
        down = (robots.gravity_b[:, 2] > -_FALLEN_UPRIGHTNESS) | lying
        rewards, costs = self.rewards(step), self.costs(step, down)
        signals = torch.stack([rewards.sum(0).clamp(min=0), costs.sum(0)]).T * go2.CONTROL_DT
        sound = (self.table.sum(0) + signals.sum(1)).isfinite() & (robots.joint_speed.abs().amax(1) < _IMPOSSIBLE_SPEED)
        signals = torch.where(sound[:, None], signals, 0)
        self._remember(step, signals[:, 0])

        fell = down | ~sound
        crossed = (self.reached > TERRAIN_LENGTH) & ~self.terrain.on_flat & self.config.end_at_tile_edge
        ended = fell | crossed | (self.time_left <= 0)
        tracking = linear_tracking(step, self.config.rewards.tracking_sigma)
        events = [tracking, tracking * self.terrain.on_flat, ended, fell, self.episode_reward * ended, self.age * ended]
        counted = torch.where(sound, torch.cat([rewards, costs, torch.stack(events)]), 0)
        tallies = torch.cat([counted, ~sound[None]]).sum(1)

        self.terrain.grade(ended & sound, self.reached, fell, self.commanded, self.hardest_blow > HARD_BLOW_N)
        self._reset(robots, ended)
        kicked = self.randomiser.disturb(robots, self.age, self.terrain.on_flat, self.commands.curriculum.progress)
        cut = ended | ((kicked | self._command_due) & self.config.cut_at_surprises)
        return Outcome(signals, cut, cut & ~fell, tallies)

    def observe(self) -> Observation:
        robots, target = self.robots, self.targets[:, :12]
        yaw = torch.atan2(robots.heading[:, 1], robots.heading[:, 0])
        self.commands.renew(self._command_due, yaw)
        self.commands.steer(yaw)
        command = self.commands.velocity
        newest = observation.biased_frame(robots, command, target, self.randomiser)
        newest = newest.addcmul(self.noise, uniform(newest, -1, 1)).contiguous()[:, None]
        self.history.copy_(torch.cat([self.history[:, 1:], newest], 1))
        self.history.lerp_(newest, (self.age == 0).float()[:, None, None])  # `where` takes four times as long.
        return Observation(
            self.history,
            self.age[:, None] * go2.CONTROL_DT,
            observation.true_frame(robots, command, target),
            observation.privileged_state(robots, self.air_time, self.randomiser),
            observation.scaled_scan(self.scan),
        )

    @property
    def _command_due(self) -> Tensor:
        return self.age % control_steps(self.config.commands.interval) == 0

    def _describe(self, robots: Robots) -> Step:
        newest, last, before = (self.targets / self.config.control.action_scale).split(12, 1)
        twist = torch.cat([robots.velocity_b.T[:2], robots.angular_velocity_b.T[2:]]).T
        return Step(
            robots=robots,
            command=self.commands.velocity,
            steady_error=self.steady_error.lerp(self.commands.velocity - twist, _ERROR_SMOOTHING),
            moving=self.commands.velocity.abs().sum(1) > _LEAST_COMMAND,
            pose_offset=robots.joint_position - self.pose,
            actions=(newest, last, before),
            torques=(robots.torque, self.past_torques[:, :12], self.past_torques[:, 12:]),
            joint_acceleration=(robots.joint_speed - self.past_speed) / go2.CONTROL_DT,
            contact=robots.foot_force + robots.foot_wall_force > CONTACT_FORCE,
            air_time=self.air_time,
            stance_time=self.stance_time,
            unevenness=((robots.unevenness - 0.02) / 0.1).clamp(0, 1),
        )

    def _remember(self, step: Step, reward: Tensor) -> None:
        robots = step.robots
        self.past_torques.copy_(torch.cat([robots.torque.T, self.past_torques.T[:12]]).T)
        self.past_speed.copy_(robots.joint_speed)
        self.air_time.copy_((self.air_time + go2.CONTROL_DT) * ~step.contact)
        self.stance_time.copy_((self.stance_time + go2.CONTROL_DT) * step.contact)
        self.steady_error.copy_(step.steady_error)
        self.age.add_(1)
        self.time_left.sub_(1)
        self.episode_reward.add_(reward)
        self.reached.copy_(torch.maximum(self.reached, robots.position_w[:, :2].abs().amax(1)))
        self.hardest_blow.copy_(torch.maximum(self.hardest_blow, robots.trunk_force))
        self.commanded.add_(torch.hypot(step.command[:, 0], step.command[:, 1]) * go2.CONTROL_DT)

    def _reset(self, robots: Robots, chosen: Tensor) -> None:
        replace(self.table.T, chosen, self.starts.states)
        self.starts.fit_to_tiles(robots, chosen, self.terrain.tile)
        replace(self.randomiser.sensor_flaws, chosen, self.randomiser.next_sensor_flaws)
        replace(self.targets, chosen, self.pose.repeat(3))
        self.time_left.masked_fill_(chosen, control_steps(self.config.episode_seconds))
        for memory in (
            self.past_torques,
            self.past_speed,
            self.air_time,
            self.stance_time,
            self.age,
            self.episode_reward,
            self.reached,
            self.commanded,
            self.hardest_blow,
            self.steady_error,
        ):
            clear(memory, chosen)
