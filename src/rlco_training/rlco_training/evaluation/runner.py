"""Running events for several policies on a pool of processes."""

import multiprocessing
import os
import signal
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool

from tqdm import tqdm

from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy
from rlco_training.evaluation.conditions import Protocol
from rlco_training.evaluation.events import EVENTS
from rlco_training.evaluation.results import Result

Results = dict[str, dict[str, Result]]
"""By event, then by policy."""

# Started first, so that no core is left alone with one of them at the end.
_LONGEST = ("sim_gap", "sweeps", "house_stairs", "robustness", "slope")


def evaluate(
    policies: Mapping[str, Policy], events: Sequence[str], protocol: Protocol, workers: int | None = None
) -> Results:
    """The results do not depend on the number of workers, nor on which other events or policies are scored."""
    jobs = [(event, name) for event in sorted(events, key=lambda e: e not in _LONGEST) for name in policies]
    count = min(workers or _usable_cores(), len(jobs))
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _die_quietly_on_ctrl_c)
    try:
        futures = {job: pool.submit(_run, job[0], policies[job[1]].data, job[1], protocol) for job in jobs}
        for future in tqdm(
            as_completed(futures.values()), "Scoring", len(jobs), leave=False, unit="event", disable=None
        ):
            future.result()
    except BrokenProcessPool as error:
        raise RlcoError("a scoring process died; if memory ran out, use fewer --workers") from error
    finally:
        pool.shutdown(cancel_futures=True)
    return {event: {name: futures[event, name].result() for name in policies} for event in events}


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else multiprocessing.cpu_count()


def _die_quietly_on_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _run(event: str, policy_file: bytes, name: str, protocol: Protocol) -> Result:
    return EVENTS[event].run(Policy(policy_file, name), protocol)
