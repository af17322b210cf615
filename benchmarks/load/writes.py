"""The writes that happen once, such as ending a batch or erasing a text. Each is made, timed and undone."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import Event, Role, User
from annotation.models import Gate
from benchmarks.labelling.common import COMMON_WORD, table
from benchmarks.load.asking import Asker, undone
from benchmarks.load.visits import TEXT, row_for
from catalog.models import Question
from evenhand.demo import cast
from tests.route_walk import methods
from tests.routes import RULES

WHY = {"reason": "To time it."}
TEMPLATE = {"text": "<PERSON> hums while <PRON_SUBJ> <is|are> filing the receipts."}
FILE_ROWS = 10_000
# The first changes a file, which no rollback restores. The other is timed over HTTP.
LEFT_OUT = {"erase-model-file", "export"}


@dataclass(frozen=True)
class Write:
    """`pk` is its row, if not the usual one."""

    route: str
    body: dict[str, Any] = field(default_factory=dict)
    pk: int | None = None


def csv_file(header: list[str], rows: Iterator[list[str]]) -> SimpleUploadedFile:
    return SimpleUploadedFile("timed.csv", table(header, rows))


def _planned(question: Question, gates: dict[str, int]) -> Iterator[Write]:
    project, large, queue = question.project, gates["open"], gates["labelling"]
    shut = question.gates.filter(state=Gate.State.SHUT).earliest("pk")
    rater, other = User.objects.filter(email__endswith="@load.invalid").values_list("pk", flat=True)[:2]
    site, shift = (project.groupings.get(name=name).pk for name in ("site", "shift"))
    texts, ids = ([f"{TEXT} {n}"] for n in range(FILE_ROWS)), ([str(n), "x"] for n in range(FILE_ROWS))
    last = shut.labels.latest("pk").rater_id
    yield from [
        Write("api-close-batch", WHY, queue),
        Write("api-assign", {"people": [rater, other]}, queue),
        Write("api-calibration", {"reference": large}, queue),
        Write("api-send-for-review", {"reviewer": cast.member(Role.REVIEWER).pk, "size": 50}, large),
        Write("api-set-aside", WHY | {"rater": last}, shut.pk),
        Write("api-fresh-round", {"guideline": "Another guideline."}, shut.pk),
        Write("api-linguist", {"active": False}, rater),
        Write("api-hand-on", {"successor": other}, rater),
        Write("api-questions", {"name": "Tone", "prompt": "Is it rude?", "kind": "yes_no"}),
        Write("api-question", {"prompt": "Is this about personality?"}),
        Write("api-guidelines", {"text": "Another guideline."}),
        Write("api-consensus-rule", {"consensus": "dawid_skene"}),
        Write("api-build-batch", {"size": 500, "again": True, "search": {"text": COMMON_WORD}}),
        Write("api-take-out", WHY | {"search": {"text": COMMON_WORD}}),
        Write("api-imports", {"file": csv_file(["text"], texts)}),
        Write("api-preview", {"file": csv_file(["text"], ([f"{TEXT} {n}"] for n in range(FILE_ROWS)))}),
        Write("api-import-groups", {"file": csv_file(["id", "team"], ids), "source": "self_reported"}),
        Write("api-groupings", {"name": "register", "answers": ["Formal", "Casual"]}),
        Write("api-grouping", {"merges": {"A": "B"}}, site),
        Write("api-cross-groupings", {"groupings": [site, shift]}),
        Write("api-words", {"names": ["Zephyrine"], "keep": []}),
        Write("api-write-templates", TEMPLATE),
        Write("api-preview-templates", TEMPLATE),
        Write("api-dimensions", {"ready": ["age"]}),
        Write("api-register-model", {"description": "A file of scores."}),
        Write("api-assign-finding", {"assignee": cast.member(Role.MANAGER).pk}),
        Write("api-dismiss", WHY),
        Write("api-close-alert", WHY),
        Write("api-sign-offs", WHY | {"decision": "send_back"}),
        Write("api-starter-pack", {"questions": ["insulting"]}),
        Write("erase-item", {"confirm": "on"}),
        Write("erase", {"words": "Zephyrine"}),
        Write("check-events"),
        Write("preview-templates", TEMPLATE),
        Write("assign-finding", {"assignee": cast.member(Role.MANAGER).pk}),
        Write("dismiss", WHY),
        Write("change-rater", {"person": rater, "successor": other}),
        Write("send-for-review", {"reviewer": cast.member(Role.REVIEWER).pk, "size": 50}, large),
        Write("set-aside", WHY | {"rater": last}, shut.pk),
    ]


def writes(question: Question, gates: dict[str, int], user: User, times: list[dict[str, Any]]) -> None:
    """A route with no plan is sent an empty body, and counts if that was enough to be logged."""
    planned, ask = list(_planned(question, gates)), Asker(question.project, user, times)

    def send(write: Write) -> None:
        route = ask.routes[write.route]
        ids = [write.pk or row_for(route, question) or 0] * len(route.pattern.regex.groupindex)
        ask.write(write.route, *ids, **write.body)

    for write in planned:
        with undone():
            send(write)
    others = {name for name, route in ask.routes.items() if name in RULES or methods(route) - {"get"}}
    for name in sorted(others - {each.route for each in planned} - LEFT_OUT):
        with undone(), suppress(RuntimeError):
            before = Event.objects.latest("pk").pk
            send(Write(name))
            if not methods(ask.routes[name]) and Event.objects.latest("pk").pk == before:
                times.pop()
