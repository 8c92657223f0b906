"""The person beside the robot. The check goes on streaming commands while it waits for them."""

import select
import sys
from enum import Enum
from typing import Protocol

from rlco_policy.errors import RlcoError


class Task(Enum):
    CLEAR_FLOOR = "Put the robot on level ground with room around it. It will lie down and go limp."
    HANG = "Hang the robot level by its trunk, with its legs free to stretch. Step back: the legs will move."
    HOLD_STICK = "The legs are limp now. Switch the remote on, and hold its left stick half forward."
    DROP_RADIO = "Keep the stick there, and switch the remote off."


class Operator(Protocol):
    def assign(self, task: Task) -> None: ...

    def ask(self, question: str) -> None: ...

    def answer(self) -> bool | None:
        """Whether the task is done, or the answer is yes. None while there is no answer yet."""


class Terminal:
    """Prompts on stderr, which leaves stdout to the results."""

    def assign(self, task: Task) -> None:
        self.ask(f"{task.value} Done?")

    def ask(self, question: str) -> None:
        print(f"{question} [y/n]", file=sys.stderr)

    def answer(self) -> bool | None:
        if not select.select([sys.stdin], [], [], 0)[0]:
            return None
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as unbuffered:  # or select would miss lines
            line = unbuffered.readline(80)
        if not line:
            raise RlcoError("the input has ended, and the check needs someone to answer")
        answer = {b"y": True, b"yes": True, b"n": False, b"no": False}.get(line.strip().lower())
        if answer is None:
            self.ask("Please answer")
        return answer
