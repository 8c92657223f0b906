"""Each iteration's metrics, to `metrics.jsonl` and TensorBoard."""

import json
from pathlib import Path

from tensorboard.compat.proto.summary_pb2 import Summary
from torch.utils.tensorboard import FileWriter

from rlco_training.atomic import write_atomically

METRICS = "metrics.jsonl"


def read_metrics(run: Path) -> list[dict[str, float]]:
    """A last line that a crash cut short is left out."""
    *lines, _ = (run / METRICS).read_text().split("\n")
    return [json.loads(line) for line in lines]


class Log:
    def __init__(self, run: Path, iterations_done: int) -> None:
        """Iterations logged after the checkpoint that a run resumes from are about to be redone, so they go."""
        kept = read_metrics(run)[:iterations_done] if (run / METRICS).exists() else []
        write_atomically(run / METRICS, "".join(json.dumps(row) + "\n" for row in kept).encode())
        self._lines = (run / METRICS).open("a", buffering=1)
        self._board = FileWriter(str(run / "tensorboard"))

    def write(self, iteration: int, metrics: dict[str, float]) -> None:
        self._lines.write(json.dumps({"iteration": iteration, **metrics}) + "\n")
        values = [Summary.Value(tag=name, simple_value=value) for name, value in metrics.items()]
        self._board.add_summary(Summary(value=values), iteration)

    def close(self) -> None:
        self._lines.close()
        self._board.close()
