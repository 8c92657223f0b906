"""What a policy sees: frames of raw SI readings, and the last few of them."""

import numpy as np

ANGULAR_VELOCITY = slice(0, 3)
GRAVITY = slice(3, 6)
COMMAND = slice(6, 9)
JOINT_POSITION = slice(9, 21)
JOINT_SPEED = slice(21, 33)
PREVIOUS_TARGET = slice(33, 45)
FRAME_SIZE = 45
MAX_HISTORY = 64


class History:
    """The newest frames, oldest first. It is as long as any policy may ask, so a swapped-in one starts with truth."""

    def __init__(self, first_frame: np.ndarray) -> None:
        self._frames = np.tile(first_frame.astype(np.float32), (MAX_HISTORY, 1))

    def push(self, frame: np.ndarray) -> None:
        self._frames[:-1] = self._frames[1:]
        self._frames[-1] = frame

    def last(self, count: int) -> np.ndarray:
        """A [count, 45] view, valid until the next push."""
        return self._frames[-count:]
