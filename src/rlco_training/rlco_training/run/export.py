"""A checkpoint's student as a policy file."""

import io
import warnings
from dataclasses import asdict
from importlib.metadata import version

import numpy as np
import onnx
import torch

from rlco_policy import frame, go2
from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy
from rlco_policy.policy_format import Metadata
from rlco_training.learner.agent import Agent
from rlco_training.learner.student import Student
from rlco_training.policy_writer import seal
from rlco_training.run.checkpoint import Checkpoint, load_weights
from rlco_training.task.commands import CommandCurriculum

_OPSET = 17
"""Old enough for the onnxruntime builds on a Jetson."""


def student_of(checkpoint: Checkpoint) -> Student:
    with torch.random.fork_rng(devices=[]):
        agent = Agent(checkpoint.config, checkpoint.config.task)
    load_weights(agent, checkpoint.agent)
    return agent.student.eval().requires_grad_(False)


def export(checkpoint: Checkpoint, name: str) -> Policy:
    student, task = student_of(checkpoint), checkpoint.config.task
    if not all(weights.isfinite().all() for weights in student.parameters()):
        raise RlcoError(f"{name}: the weights are not finite; export an earlier checkpoint")
    curriculum = CommandCurriculum(task.commands)
    curriculum.load_state_dict(checkpoint.command_curriculum)
    metadata = Metadata(
        kp=[task.control.kp] * 12,
        kd=[task.control.kd] * 12,
        default_pose=go2.STANDING_POSE.tolist(),
        command_limits=curriculum.limits(),
        rate_hz=go2.CONTROL_RATE_HZ,
        provenance=_provenance(checkpoint),
    )

    def reference(history: np.ndarray, clock: float) -> np.ndarray:
        return student(*_inputs(student, torch.tensor(history), clock).values())["joint_target"][0].numpy()

    return seal(_graph(student), metadata, name, reference)


def _inputs(student: Student, history: torch.Tensor, clock: float) -> dict[str, torch.Tensor]:
    return {"history": history[None]} | ({"clock": torch.tensor([[clock]])} if student.phase_mirror else {})


def _graph(student: Student) -> onnx.ModelProto:
    inputs = _inputs(student, torch.zeros(student.method.frames, frame.FRAME_SIZE), 0.0)
    outputs, file = list(student(*inputs.values())), io.BytesIO()
    # The tracing exporter is deprecated, but it needs no more packages and writes no source paths into the file.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            student,
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {0: "batch"} for name in [*inputs, *outputs]},
            opset_version=_OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def _provenance(checkpoint: Checkpoint) -> dict:
    return {
        "trainer": f"rlco {version('rlco')}",
        "commit": checkpoint.commit,
        "hardware": checkpoint.hardware,
        "seed": checkpoint.config.seed,
        "iteration": checkpoint.iteration,
        "samples": checkpoint.samples,
        "seconds": round(checkpoint.seconds),
        "extensions": checkpoint.extensions,
        "config": asdict(checkpoint.config),
        "fine_tuned_from": checkpoint.ancestors,
    }
