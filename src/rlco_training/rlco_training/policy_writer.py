"""From an ONNX graph with the format's inputs and outputs to a policy file that is known to load."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx

from rlco_policy import frame
from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy
from rlco_policy.policy_format import METADATA_KEY, Check, Metadata
from rlco_training.atomic import write_atomically

Reference = Callable[[np.ndarray, float], np.ndarray]
"""The 12 joint targets for a float32 [H, 45] history and a clock."""

_CHECK_CLOCKS = (0.0, 0.34, 7.62)
_SPREAD = np.full(frame.FRAME_SIZE, 0.2)
_SPREAD[frame.GRAVITY], _SPREAD[frame.JOINT_SPEED] = 0.05, 2.0


def seal(graph: onnx.ModelProto, metadata: Metadata, name: str, reference: Reference | None = None) -> Policy:
    """`graph` with `metadata` and reference checks inside, loaded just as the robot will load it.

    Pass the network that the graph was exported from as `reference`, so that a faulty export is refused. Without it
    the checks record the graph's own answers, which still catches a damaged file or a runtime that disagrees.
    """
    for weights in graph.graph.initializer:
        values = onnx.numpy_helper.to_array(weights)
        if values.dtype.kind == "f" and not np.isfinite(values).all():
            raise RlcoError(f"{name}: the weights `{weights.name}` are not finite")
    unchecked = _load(graph, metadata, name)
    resting, rng = unchecked.resting_history(), np.random.default_rng(0)
    checks = []
    for clock in _CHECK_CLOCKS:
        # Few digits keep the JSON short.
        stored = (resting + _SPREAD * rng.standard_normal(resting.shape)).round(3)
        history = stored.astype(np.float32)
        target = reference(history, clock) if reference else unchecked.run(history, clock)["joint_target"]
        checks.append(Check(stored.tolist(), target.tolist(), clock))
    return _load(graph, replace(metadata, checks=checks), name)


def write_policy(policy: Policy, path: Path) -> None:
    write_atomically(path, policy.data)


def _load(graph: onnx.ModelProto, metadata: Metadata, name: str) -> Policy:
    onnx.helper.set_model_props(graph, {METADATA_KEY: metadata.to_json()})
    return Policy(graph.SerializeToString(), name)
