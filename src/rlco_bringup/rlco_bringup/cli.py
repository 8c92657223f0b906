"""The `rlco` command. A verb's module is imported only when that verb runs."""

import sys
from importlib import import_module
from importlib.metadata import entry_points

from rlco_policy.errors import RlcoError
from rlco_policy.verb import Verb

_COMMANDS = "rlco_bringup.commands"
BUILT_IN = {
    "walk": Verb("Run the ROS 2 nodes on a real or simulated Go2", f"{_COMMANDS}.walk", "sim"),
    "play": Verb("Drive a policy in the browser, without ROS", f"{_COMMANDS}.play", "sim"),
    "inspect": Verb("Check a policy file and say what it is", f"{_COMMANDS}.inspect"),
    "swap": Verb("Hot-swap the running policy", f"{_COMMANDS}.swap"),
    "keys": Verb("Drive with the keyboard", f"{_COMMANDS}.keys"),
    "doctor": Verb("Preflight checks that send no motor command", f"{_COMMANDS}.doctor"),
    "commission": Verb("The guided first-day check, with the robot hung up", f"{_COMMANDS}.commission"),
    "env": Verb("Print the variables that let another terminal join the stack", f"{_COMMANDS}.env"),
    "trial": Verb("Report on, replay or repair a recorded trial", f"{_COMMANDS}.trial"),
}
_ROS_MODULES = ("rclpy", "unitree_go", "unitree_api")


def _verbs() -> dict[str, Verb]:
    return BUILT_IN | {entry.name: entry.load() for entry in entry_points(group="rlco.verbs")}


def _usage(verbs: dict[str, Verb]) -> str:
    lines = [f"  {name:<12}{verb.summary}" for name, verb in verbs.items()]
    return "\n".join(["usage: rlco COMMAND [--help]", "", *lines])


def _run(name: str, verb: Verb, argv: list[str]) -> int:
    try:
        return import_module(verb.module).main(argv)
    except ModuleNotFoundError as error:
        missing = str(error.name).partition(".")[0]
        if missing in _ROS_MODULES or missing.endswith(("_msgs", "_srvs")):
            cure = "source a built ROS 2 workspace, or run `make setup && source activate.bash` in the checkout"
        else:
            cure = f"run `pip install '.{f'[{verb.extra}]' if verb.extra else ''}'` in the checkout"
        raise RlcoError(f"{name} needs {missing}: {cure}") from error


def main() -> int:
    verbs = _verbs()
    name, *argv = sys.argv[1:] or ["--help"]
    if name in ("-h", "--help"):
        print(_usage(verbs))
        return 0
    try:
        if name not in verbs:
            raise RlcoError(f"no command {name!r}; choose from {', '.join(verbs)}")
        return _run(name, verbs[name], argv)
    except (RlcoError, OSError) as error:
        print(f"rlco: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
