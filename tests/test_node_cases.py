"""The node tests that the onnx package generates."""

import pytest

from tests.node_cases import Outcome, judge, plain_cases

PARTS = 8
# These are missing, or declined in some forms. Together they are under 2% of the eligible tests.
MAY_BE_DECLINED = {"Det", "Dropout", "MelWeightMatrix", "Pow", "Scan", "TfIdfVectorizer"}


@pytest.mark.parametrize("part", range(PARTS))
def test_nearly_all_run_on_vulkite_and_none_is_wrong(part):
    right = 0
    for case in plain_cases()[part::PARTS]:
        outcome, detail = judge(case)
        assert outcome != Outcome.WRONG, f"{case.name}: {detail}"
        node = case.model.graph.node[-1]
        assert outcome != Outcome.DECLINED or node.domain or node.op_type in MAY_BE_DECLINED, (
            case.name
        )
        right += outcome == Outcome.RIGHT
    assert right > 900 / PARTS
