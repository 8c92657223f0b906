"""Tries a policy file in a process of its own, so that no crash, hang or appetite for memory reaches the caller."""

import json
import signal
import subprocess
import sys
from typing import Any

from rlco_policy.errors import RlcoError


def vet(data: bytes, name: str, provider: str = "cpu", hot_swap: bool = False) -> dict[str, Any]:
    """What `examination.examine` finds. Raises `RlcoError` with the reason for a file that is unfit to run."""
    request = json.dumps({"name": name, "provider": provider, "hot_swap": hot_swap})
    command = [sys.executable, "-m", "rlco_policy.examination"]
    # `-m` imports from the working directory, which must not be the folder that a stranger's file came in.
    child = subprocess.run(command, input=request.encode() + b"\n" + data, capture_output=True, cwd="/")
    if child.returncode == -signal.SIGALRM:
        raise RlcoError(f"{name}: too slow: it never finished loading and running")
    if child.returncode:
        last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
        cause = signal.strsignal(-child.returncode) if child.returncode < 0 else last_words
        raise RlcoError(f"{name}: crashed the process that tried it ({cause})")
    verdict = json.loads(child.stdout.splitlines()[-1])
    if "refusal" in verdict:
        raise RlcoError(verdict["refusal"])
    return verdict
