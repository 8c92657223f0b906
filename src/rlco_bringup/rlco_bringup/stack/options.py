"""The flags of `rlco walk`, which are also the launch file's arguments. It imports nothing that ROS's Python lacks."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal


def _option(default: object, description: str) -> Any:
    return field(default=default, metadata={"help": description})


@dataclass(frozen=True)
class Options:
    sim: bool = _option(False, "Walk a simulated Go2, on loopback, instead of the real one")
    policy: Path | None = _option(None, "The policy file; by default the one that ships with RLCO")
    interface: str | None = _option(None, "The network port cabled to the robot; by default the one on its subnet")
    record: Path | None = _option(None, "Record a rosbag2 into a new folder under this one")
    teleop: Literal["remote", "gamepad", "none"] = _option("remote", "The operator's sticks; gamepad starts joy_node")
    gamepad_map: str = _option("xbox", "xbox, playstation, or a YAML file of your own")
    listen_only: bool = _option(False, "Run everything, but never take control or publish /lowcmd")
    max_speed: float = _option(1.0, "The cap on commanded speed, in m/s")
    provider: Literal["cpu", "cuda", "tensorrt"] = _option("cpu", "Where onnxruntime runs the policy")
    watch: Path | None = _option(None, "Swap in each policy that appears in this folder")
    world: str | None = _option(None, "The simulation's ground: flat, stairs, steep_stairs, slope or course")
    headless: bool = _option(False, "Start no browser console")
    port: int = _option(8080, "The browser console's port on 127.0.0.1")
    rviz: bool = _option(False, "Start robot_state_publisher and RViz")
    params: Path | None = _option(None, "A ROS parameter file for anything else")
