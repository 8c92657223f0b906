"""Seconds from `make walk`, in a checkout that is already set up, until the robot moves, stands and walks."""

import os
import signal
import subprocess
import time
from pathlib import Path

MILESTONES = {"lying the robot down": "moving", "]: stand:": "standing", "]: walk:": "walking"}


def main() -> None:
    waiting = dict(MILESTONES)
    began = time.monotonic()
    root = Path(__file__).parent.parent
    with subprocess.Popen(
        ["make", "walk"], cwd=root, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as make:
        try:
            for line in make.stdout:
                for words in [words for words in waiting if words in line]:
                    print(f"{waiting.pop(words):<10}{time.monotonic() - began:.1f} s")
                if not waiting:
                    break
        finally:
            os.killpg(make.pid, signal.SIGINT)
            make.communicate()


if __name__ == "__main__":
    main()
