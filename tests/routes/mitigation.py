from dataclasses import asdict

from engine.groups.grouping import group, levels
from engine.mitigation.problem import from_table
from engine.mitigation.protocol import compare
from engine.mitigation.simulation import ORDER, planted
from tests.routes import LINGUISTS, READERS, STEERERS

RULES = {
    "compare": STEERERS,
    "comparison": READERS,
    "choose-method": {"admin"},
    "try-row": LINGUISTS | READERS,
    "try-model-row": READERS,
}
API_RULES = {
    "api-compare": {"post": STEERERS},
    "api-comparisons": {"get": READERS},
    "api-comparison": {"get": READERS},
    "api-choose-method": {"post": {"admin"}},
    "api-predict": {"post": {"admin"}},
}


def _comparison(question):
    columns, labels, groups = planted(120, 0)
    problem = from_table(columns, levels(labels, ORDER, "level"), ORDER, [group("accent", groups)])
    dataset = question.datasets.get(kind="training")
    result = asdict(compare(problem, methods=["ordinal_logit"], splits=2))
    return dataset.comparisons.create(
        number=1, groupings=["accent"], result=result, created_by=dataset.created_by
    )


ROWS = {"comparisons": _comparison}
