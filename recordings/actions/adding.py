"""Putting the files that have arrived in a batch, as any upload does."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils import timezone

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.actions import admitting
from annotation.actions.uploads import ALREADY_HERE, Uploaded, admit
from annotation.models import Gate
from catalog.items import Draft
from catalog.models import Grouping, Item, Purpose, Question
from engine.errors import BadInput
from engine.formats import Sheet
from engine.recordings.extract import installed
from engine.recordings.results import FEATURES
from jobs.models import Job
from recordings.actions import measuring
from recordings.actions.keeping import Pairing
from recordings.actions.receiving import discard
from recordings.attributes import Attributes, name_key, stem_key
from recordings.models import Arrival

# Each is a field of the form, and Django takes a thousand.
MOST_FILES = 900
SOURCES = [Grouping.Source.SELF_REPORTED, Grouping.Source.PERCEIVED]
NO_TABLE = Attributes(Sheet([], [], [], []), {})


@dataclass
class Added:
    """`items` has those that were here already too. `refused` has each bad file's name and its error."""

    summary: str
    items: list[int]
    refused: list[tuple[str, str]]
    warnings: list[str]
    gates: list[Gate]
    job: Job | None


@transaction.atomic
def add(
    question: Question,
    arrivals: Sequence[Arrival],
    *,
    table: Attributes | None = None,
    consent: str = "",
    source: str = "",
    name: str = "",
    actor: User,
    **options: Any,
) -> Added:
    """Add the sound files, and report the others. A fault of the table stores nothing, and the files wait on.

    `consent` is for files that the table gives none, and `source` is that of its groups. The table may also
    name recordings that the project has. `options` are those of `admit`.
    """
    project, table = question.project, table or NO_TABLE
    require(actor, Permission.ADMINISTER, project)
    locked(project)
    held = list(project.arrivals.select_for_update().filter(pk__in=[a.pk for a in arrivals]).order_by("pk"))
    if len(held) < len({each.pk for each in arrivals}):
        raise Refused("Some of those files are no longer waiting. Choose them again.")
    if options["purpose"] == Purpose.AUDIT:
        raise Refused("Audit templates are sentences. Add recordings for training or for the gold set.")
    sources = {group: table.sheet.sources.get(group, source) for group in table.sheet.groups}
    if not all(sources.values()):
        raise BadInput("The table has groups. Say whether they are self-reported or perceived.")
    admitting.keep_groups_from_features(project, sources, FEATURES if held else ())

    paired, job = Pairing(project, table), None
    paired.take([each for each in held if each.file], consent.strip())
    paired.recall({key(each.name) for each in held for key in (name_key, stem_key)})
    if paired.new:
        admitting.state_sources(project, sources)
        ids = ", ".join(map(str, paired.new))
        record(
            actor, "recordings.added", question, f"Kept recordings, with their consent basis. Items: {ids}."
        )
        job = measuring.measure(project, actor=actor) if installed() else None
    done = Uploaded(noun=Item.Kind.RECORDING)
    if items := [item for item, _ in paired.items.values()]:
        name = name or f"Recordings of {timezone.now():%-d %b %Y, %H:%M %Z}"
        drafts = [Draft(i.key, "", "", "", options["purpose"], i.family, {}, i.kind) for i in items]
        done = admit(question, Sheet([], paired.votes(), [], []), drafts, name=name, actor=actor, **options)
    # Those that are kept for later are in no batch, and `admit` found them stored.
    kept = max(0, len(paired.new) - done.items)
    done.items += kept
    done.skipped -= Counter({ALREADY_HERE: kept})
    done.skipped += paired.repeats
    discard(held)
    refused = [(each.name, each.problem) for each in held if each.problem] + paired.refused
    warnings = paired.warnings + table.sheet.warnings
    return Added(done.summary, list(paired.items), refused, warnings, done.gates, job)
