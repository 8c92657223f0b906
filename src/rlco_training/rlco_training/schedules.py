"""How weights change over a run, as `progress` goes from 0 to 1."""


def geometric_rise(first: float, progress: float) -> float:
    """From `first` to 1, where it stays."""
    return first ** max(1 - progress, 0)


def late_blend(ends: tuple[float, float], progress: float) -> float:
    """From the first value to the second, over the last half."""
    return ends[0] + (ends[1] - ends[0]) * max(2 * progress - 1, 0)
