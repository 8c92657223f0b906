from contextlib import closing

from support.policies import policy_bytes

from rlco_bringup.resources import DEFAULT_POLICY
from rlco_policy.policy import Policy
from rlco_training.run.judge import Judge


def test_only_a_policy_that_walks_is_published_or_kept_as_best(tmp_path):
    walker, statue = Policy.load(DEFAULT_POLICY), Policy(policy_bytes(), "statue")
    (tmp_path / "run").mkdir()
    with closing(Judge(tmp_path / "run", keep_best=True, publish=tmp_path / "out")) as judge:
        for iteration, policy in enumerate((statue, walker, statue)):
            judge.submit(policy, iteration)
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == {"run-000001.onnx": walker.data}
    assert (tmp_path / "run" / "best.onnx").read_bytes() == walker.data
