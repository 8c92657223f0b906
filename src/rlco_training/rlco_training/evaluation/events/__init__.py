"""Every event, by the name that `--only` takes, in the order of the report."""

from rlco_training.evaluation.events import gait, house_stairs, paper, robustness, sim_gap, sweeps, thresholds, tracking

EVENTS = {
    "stairs_up": thresholds.STAIRS_UP,
    "stairs_down": thresholds.STAIRS_DOWN,
    "ledge": thresholds.LEDGE,
    "slope": thresholds.SLOPE,
    "house_stairs": house_stairs.HOUSE_STAIRS,
    "push": thresholds.PUSH,
    "tracking": tracking.TRACKING,
    "top_speed": tracking.TOP_SPEED,
    "drift": tracking.REST,
    "sweeps": sweeps.SWEEPS,
    "robustness": robustness.ROBUSTNESS,
    "gait": gait.GAIT,
    "blows": gait.BLOWS,
    "paper_trial": paper.PAPER_TRIAL,
    "sim_gap": sim_gap.SIM_GAP,
}
