"""The bridge's modes, as `/rlco/status` spells them."""

from enum import Enum


class Mode(str, Enum):
    PASSIVE = "passive"
    STANDING_UP = "standing_up"
    STAND = "stand"
    WALK = "walk"
    LYING_DOWN = "lying_down"
    DAMP = "damp"
