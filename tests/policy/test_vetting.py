import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support.bad_policies import slow_policy
from support.policies import policy_bytes

from rlco_policy import examination, go2
from rlco_policy.errors import RlcoError
from rlco_policy.vetting import vet


def test_a_slow_policy_is_refused_with_its_time():
    with pytest.raises(RlcoError, match=r"slow\.onnx: too slow: [\d.]+ ms a step"):
        vet(slow_policy(), "slow.onnx")


def test_a_policy_that_aims_wildly_at_rest_is_refused():
    with pytest.raises(RlcoError, match="beyond a joint's range"):
        examination.examine(policy_bytes(target=go2.STANDING_POSE * 57), "degrees.onnx", "cpu", hot_swap=False)


def test_a_file_that_would_pause_control_while_it_loads_cannot_be_hot_swapped():
    data = policy_bytes(provenance={"padding": [{}] * 5_000_000})  # one long call into the JSON parser
    with pytest.raises(RlcoError, match="would pause control"):
        # Not in this process, where the garbage-collection hook of Hypothesis would break the call up.
        vet(data, "padded.onnx", hot_swap=True)


@pytest.mark.parametrize(("number", "reason"), [(signal.SIGKILL, "crashed"), (signal.SIGALRM, "never finished")])
def test_the_death_of_the_examination_is_a_refusal(number, reason):
    known = set(psutil.Process().children())
    with ThreadPoolExecutor(1) as pool:
        verdict = pool.submit(vet, slow_policy(products=400), "doomed.onnx")
        while not (started := set(psutil.Process().children()) - known):
            time.sleep(0.01)
        os.kill(started.pop().pid, number)
        with pytest.raises(RlcoError, match=f"doomed.onnx: .*{reason}"):
            verdict.result()
