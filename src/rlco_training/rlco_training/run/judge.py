"""Tries each checkpoint's policy in MuJoCo, beside training: keeps the best, and publishes those that walk."""

import json
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from tqdm import tqdm

from rlco_policy.policy import Policy
from rlco_training.evaluation.quick_score import quick_score
from rlco_training.evaluation.walk_check import walk_check
from rlco_training.policy_writer import write_policy

BEST = "best.onnx"
_SCORES = "scores.jsonl"


class Judge:
    def __init__(self, run: Path, keep_best: bool, publish: Path | None) -> None:
        self._run, self._keep_best, self._publish = run, keep_best, publish
        self._worker = ThreadPoolExecutor(1)
        self._verdicts: list[Future] = []

    def submit(self, policy: Policy, iteration: int) -> None:
        if self._publish:
            path = self._publish / f"{self._run.resolve().name}-{iteration:06d}.onnx"
            self._verdicts.append(self._worker.submit(_publish_if_it_walks, policy, path))
        if self._keep_best:
            self._verdicts.append(self._worker.submit(self._keep_if_best, policy, iteration))

    def close(self) -> None:
        for verdict in self._verdicts:
            verdict.result()
        self._worker.shutdown()

    def _keep_if_best(self, policy: Policy, iteration: int) -> None:
        score = quick_score(policy)
        with (self._run / _SCORES).open("a+") as scores:
            scores.seek(0)
            if all(score >= json.loads(line)["score"] for line in scores.readlines()):
                write_policy(policy, self._run / BEST)
            scores.write(json.dumps({"iteration": iteration, "score": score}) + "\n")


def _publish_if_it_walks(policy: Policy, path: Path) -> None:
    check = walk_check(policy)
    if check.passed:
        write_policy(policy, path)
    tqdm.write(f"published {path}" if check.passed else f"did not publish {path.name}: {check.reason}")
