import numpy as np
import pytest
from support.policies import policy_bytes

from rlco_bringup.resources import DEFAULT_POLICY
from rlco_policy import frame, go2
from rlco_policy.policy import Policy


@pytest.fixture(scope="session")
def walker():
    return Policy.load(DEFAULT_POLICY)


@pytest.fixture(scope="session")
def statue():
    return Policy(policy_bytes(kp=[60] * 12, kd=[2] * 12), "statue")


@pytest.fixture(scope="session")
def faller():
    """It folds its right legs and throws itself over with its left."""
    target = np.where(np.repeat(go2.LEG_SIDE, 3) < 0, go2.FOLDED_POSE, np.tile([0.0, 0.4, -0.85], 4))
    return Policy(policy_bytes(target=target, kp=[120] * 12), "faller")


@pytest.fixture(scope="session")
def overflower():
    """Finite at rest, so it loads, but not under a command."""
    weights = np.zeros((64, frame.FRAME_SIZE, 12))
    weights[:, frame.COMMAND] = 3e38
    return Policy(policy_bytes(history=64, weights=weights.reshape(-1, 12)), "overflower")
