"""The estimator and policy nodes. They share a process, so that a frame reaches the policy by a call, not by DDS."""

import sys
from functools import cache

from rlco_policy.nodes.estimator import EstimatorNode
from rlco_policy.nodes.policy import PolicyNode
from rlco_policy.nodes.runner import run

_THREAD_TURN = 0.0002
"""Seconds for which the thread that loads a policy may keep a control step waiting. Python's default is 5 ms."""


def main() -> int:
    sys.setswitchinterval(_THREAD_TURN)
    policy = cache(PolicyNode)
    return run(policy, lambda: EstimatorNode(policy()))


if __name__ == "__main__":
    sys.exit(main())
