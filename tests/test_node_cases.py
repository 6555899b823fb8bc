"""The node tests that the onnx package generates."""

from collections import Counter

from tests.node_cases import Outcome, judge, plain_cases


def test_nearly_all_run_on_vulkite_and_none_is_wrong():
    verdicts = {case.name: judge(case) for case in plain_cases()}
    assert not {name: why for name, (outcome, why) in verdicts.items() if outcome == Outcome.WRONG}
    counts = Counter(outcome for outcome, _ in verdicts.values())
    assert counts[Outcome.RIGHT] >= 0.98 * (counts[Outcome.RIGHT] + counts[Outcome.DECLINED]) > 900
