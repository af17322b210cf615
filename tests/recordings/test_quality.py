from recordings import quality, queries
from recordings.actions import measuring
from tests.recorded import LEVELS, add, spoken


def test_a_group_that_is_clearly_worse_is_named_though_a_noisier_one_lies_lower(cast):
    heard = {"Best": (0.89, 0.91), "Worse": (0.69, 0.71), "Noisy": (0.3, 1.0)}
    accents = [name for name in heard for _ in range(10)]
    question = cast.ask("Confidence", "ordered", LEVELS, flagged=[2])
    rows = [(f"{n}.wav", accent) for n, accent in enumerate(accents)]
    add(question, cast.admin, range(30), rows, ("file", "accent"))
    for n, item in enumerate(cast.project.items.order_by("pk")):
        measuring.store(item.recording, spoken(confidence=heard[accents[n]][n % 2]))
    [table] = quality.by_group(cast.project, queries.lines(cast.project, cast.manager))
    assert table.summary.startswith("Recognition is less sure of “Worse” (70%) than of “Best” (90%).")
