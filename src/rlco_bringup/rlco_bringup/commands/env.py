"""`rlco env`"""

import json as json_format
import shlex

import tyro

from rlco_bringup.destination import DestinationFlags


def env(destination: DestinationFlags, json: tyro.conf.FlagCreatePairsOff[bool] = False) -> None:
    """Print the variables that let this terminal's `ros2` join the stack: eval "$(rlco env --sim)"

    Args:
        json: Print a JSON object, with null for a variable that must be unset.
    """
    variables = destination.variables()
    if json:
        print(json_format.dumps(variables, indent=2))
        return
    for name, value in variables.items():
        print(f"unset {name}" if value is None else f"export {name}={shlex.quote(value)}")


def main(argv: list[str]) -> int:
    tyro.cli(env, args=argv, prog="rlco env")
    return 0
