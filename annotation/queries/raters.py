from collections import Counter

from accounts.models import Project
from engine.formats import MAX_NAME, fold


def distinct_names(project: Project) -> dict[int, str]:
    """Each rater's name by id. Namesakes are numbered, so that no file or page merges two raters."""
    names: dict[int, str] = {}
    taken: Counter[str] = Counter()
    for pk, name in project.raters.order_by("pk").values_list("pk", "name"):
        shown = name
        while fold(shown) in taken:
            taken[fold(name)] += 1
            shown = f"{name[: MAX_NAME - 10]} ({taken[fold(name)]})"
        names[pk] = shown
        taken[fold(shown)] += 1
    return names
