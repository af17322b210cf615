"""The routes that need a row in a state which the demo lacks. Each journey leads up to it, and is undone."""

import csv
import io
import random
from datetime import timedelta
from typing import Any
from unittest import mock
from urllib.parse import parse_qsl, urlsplit

import requests
from django.test import override_settings
from django.utils import timezone

from accounts.actions.projects import grant
from accounts.models import Role, User
from annotation.actions import batches
from annotation.actions.gate import check
from annotation.actions.sitting import rater_for
from annotation.models import Gate
from audits.models import Audit, Finding, Kind
from benchmarks.load import filling
from benchmarks.load.asking import Asker, finish_jobs, undone
from benchmarks.load.visits import TEXT
from benchmarks.load.writes import WHY, csv_file
from catalog.actions import create_question
from catalog.models import Comparison, Dataset, ModelVersion, Question, Row
from evenhand.demo import cast, raters
from recordings.actions import adding, measuring
from retraining.actions import releases, training
from tests import endpoint, recorded
from tests.provider import Provider

RECORDINGS = 150


def _tenth(question: Question) -> list[int]:
    """A tenth of the project's items, none of which is in the demo's story."""
    items = question.project.items.order_by("-pk").values_list("pk", flat=True)
    return sorted(items[: items.count() // 10])


def _scale(ask: Asker, name: str) -> Question:
    wording: dict[str, Any] = {
        "prompt": "How confident is it?",
        "guideline": "Tone, not content.",
        "flagged": [2],
    }
    return create_question(
        ask.project, name=name, kind="ordered", answers=recorded.LEVELS, **wording, actor=ask.user
    )


def _approve(version: ModelVersion) -> None:
    tomorrow = timezone.localdate() + timedelta(days=1)
    releases.approve(version, **WHY, review_on=tomorrow, actor=cast.member(Role.MANAGER))


def resuming(ask: Asker, question: Question) -> None:
    gate = batches.start_batch(question, name="Timed", purpose="training", raters=2, actor=ask.user)
    batches.queue_items(gate.batch, _tenth(question))
    ask.rehearse("api-close-batch", gate.pk, **WHY, withdraw=True)
    ask.write("api-close-batch", gate.pk, **WHY)
    ask.both("resume-batch", gate.pk)


def calibrating(ask: Asker, question: Question) -> None:
    gate = question.gates.filter(state=Gate.State.LABELLING).latest("pk")
    reference = question.gates.filter(state=Gate.State.OPEN).earliest("pk")
    ask.write("api-calibration", gate.pk, reference=reference.pk, round_size=5)
    seat = gate.batch.seats.create(rater=question.project.raters.get(user=cast.member("a")))
    ask.rehearse("admit", gate.pk, seat=seat.pk, **WHY)
    ask.write("api-admit", gate.pk, rater=seat.rater_id, **WHY)


def spot_checking(ask: Asker, question: Question) -> None:
    gate = filling.imported(_scale(ask, "Imported"), _tenth(question), 1, random.Random(0))
    check(gate)
    ask.both("spot-check", gate.pk)
    families = gate.batch.slots.values_list("item__family", flat=True)
    raters.label(gate, {family: at % 3 for at, family in enumerate(families)}, leave=0)
    ask.write("api-relabel", gate.pk)


def merging(ask: Asker, question: Question) -> None:
    scale = _scale(ask, "Merged")
    check(filling.imported(scale, _tenth(question), 2, random.Random(0)))
    ask.write("api-merge-levels", scale.pk, name="Two levels", levels=["low", "high", "high"])


def perceiving(ask: Asker, question: Question) -> None:
    grouping = ask.write("api-groupings", name="register", answers=["Formal", "Casual"]).json()
    ask.write("api-send-grouping", grouping["id"])


def promoting(ask: Asker, question: Question) -> None:
    version = question.versions.filter(dataset__trial=False).latest("pk")
    _approve(version)
    ask.both("promote", version.pk)
    usage = [{"id": str(n), "question": question.name, "sentences": 9, "flagged": 1} for n in range(100)]
    ask.write("api-events", usage=usage)
    ask.write("api-feedback", outcome="missed", question=question.name, text=TEXT)
    ask.both("roll-back", version.pk)


def jobs(ask: Asker, question: Question) -> None:
    ask.rehearse("freeze-trial", question.pk, balance="weights")
    ask.write("freeze", question.pk, balance="weights")
    job = ask.project.jobs.latest("pk")
    ask.write("api-cancel-job", job.pk)
    ask.write("retry-job", job.pk)


def auditing(ask: Asker, question: Question) -> None:
    rows = ([str(n % 2), str(int(n % 3 > 0)), "FM"[n % 5 > 1]] for n in range(10_000))
    columns = {"truth": "label", "prediction": "model", "perceived": "sex"}
    ask.write(
        "api-prediction-tables", file=csv_file(["label", "model", "sex"], rows), name="Timed", **columns
    )
    finish_jobs()
    ask.both("audit-table", ask.project.prediction_tables.latest("pk").pk)
    # The demo's audits are conclusive, so this is a copy of one that a larger budget might settle.
    audit = Audit.objects.filter(version__question=question, kind=Kind.SWAPPED).latest("pk")
    audit.pk, audit.verdict, audit._state.adding = None, "inconclusive", True
    audit.report["positives"] *= 100
    for dimension in audit.report["dimensions"].values():
        dimension["obstacles"] = []
    audit.save()
    ask.both("larger-audit", audit.pk)
    ask.write("api-dimensions", ready=["age"])
    dimension = ask.project.dimensions.latest("pk").pk
    ask.rehearse("remove-dimension", ask.project.pk, dimension)
    ask.write("api-dimension", dimension)


def outside_models(ask: Asker, question: Question) -> None:
    version = ask.write("api-register-model", question.pk, description="A file of scores.").json()["id"]
    ask.rehearse("model-variants", version)
    header, *rows = csv.reader(io.StringIO(ask.write("api-model-texts", version).text.lstrip("\ufeff")))
    ask.write("api-model-scores", version, file=csv_file(header, ([*row[:2], "0.5"] for row in rows)))
    with endpoint.serving(lambda text: 0.5) as server, override_settings(MODEL_HOSTS=[server.host]):
        version = ask.write("api-register-model", question.pk, description="Hosted.", url=server.url).json()
        ask.write("model-token", version["id"], secret="one")
        ask.write("api-model-secret", version["id"], secret="two")
        ask.write("api-drafter", url=server.url, model="timed")
        ask.both("draft-templates", question.pk, count=5)
        ask.write("notices", ask.project.pk, address=server.url)
        ask.write("remove-channel", ask.project.pk, channel=ask.project.channels.get().pk)


def people(ask: Asker, question: Question) -> None:
    project, member = ask.project, User.objects.create(name="Simulated member", email="member@load.invalid")
    grant(project, member, [Role.LINGUIST])
    ask.write("api-roles", member.pk, roles=[Role.LEAD])
    invitation = ask.write("api-invitations", roles=[Role.LINGUIST]).json()
    ask.look("api-invitations")
    ask.look("link", invitation["url"].split("/")[-2])
    ask.rehearse("withdraw", project.pk, invitation["id"])
    ask.write("api-invitation", invitation["id"])
    User.objects.filter(pk=ask.user.pk).update(is_owner=True)
    ask.write("offer-reset", project.pk, member.pk)
    ask.look("api-elsewhere", "docs")
    ask.write("revoke-token", project.pk, token=project.tokens.latest("pk").pk)
    with override_settings(DEMO=True):
        ask.write("demo-tour", 3)
        ask.write("demo-switch", role=Role.MANAGER)
    ask.write("logout")
    provider = Provider()
    provider.claims = {"sub": "1", "email": member.email, "email_verified": True}
    with override_settings(OIDC_ISSUER=provider.issuer, OIDC_CLIENT_ID="load", OIDC_CLIENT_SECRET="secret"):
        back = requests.get(ask.follow("sign-on").url, allow_redirects=False)
        ask.follow("signed-on", **dict(parse_qsl(urlsplit(back.headers["Location"]).query)))
    provider.server.shutdown()


def mitigating(ask: Asker, question: Question) -> None:
    comparison = Comparison.objects.get(dataset__question=question)
    version, dataset = question.versions.latest("pk"), comparison.dataset
    ask.look("api-comparison", comparison.pk)
    for prefix in "", "api-":
        ask.rehearse(f"{prefix}compare", dataset.pk, groupings=["age"])
        ask.rehearse(f"{prefix}choose-method", comparison.pk, method="group_reweighting")
        ask.rehearse(f"{prefix}more-ratings", Finding.objects.filter(version=version).latest("pk").pk)
    ask.write("try-model-row", version.pk, f0=2.4, f1=0.2, f2=130)


def recordings(ask: Asker, question: Question) -> None:
    """Tones with made-up analyses. The recordings' own benchmark times their measurement."""
    project, scale = ask.project, _scale(ask, "Spoken")

    def tone(number: int) -> Any:
        return recorded.sent(f"{number}.wav", recorded.tone(number))

    ask.write("receive-recording", project.pk, file=tone(900))
    ask.write("discard-recordings", scale.pk)
    ask.write("api-receive-recording", file=tone(901))
    rows = [(f"{n}.wav", "AB"[n % 2], *2 * [recorded.LEVELS[n % 3]]) for n in range(RECORDINGS)]
    with mock.patch.object(adding, "installed", lambda: False):
        added = recorded.add(
            scale, ask.user, range(RECORDINGS), rows, ("file", "accent", "rater 1", "rater 2")
        )
    ask.rehearse("measure-recordings", project.pk)
    ask.rehearse("api-measure-recordings")
    items = list(project.items.filter(pk__in=added.items).order_by("pk"))
    for n, item in enumerate(items):
        measuring.store(item.recording, recorded.spoken("word " * (38 + n % 5), (20, 10, 4)[n % 3]))
    first = items[0].pk
    for route in "recording", "recording-media":
        ask.look(route, first)
        ask.look(f"api-{route}", first)
    ask.look("recordings", project.pk)
    ask.look("api-recordings")
    ask.look("api-disputed-recording", item=first)
    seen = items[0].recording.extractions.latest("pk").pk
    ask.rehearse("correct-transcript", first, transcript="so um I led it", seen=seen)
    ask.rehearse("api-correct-transcript", first, transcript="so um I led it")
    with undone():
        ask.write("api-upload-recordings", scale.pk, files=tone(902), consent=recorded.CONSENT)
        waiting = scale.gates.latest("pk").batch
        turn = waiting.turns.create(rater=rater_for(project, ask.user), item=waiting.items.get())
        ask.look("desk-media", project.pk, turn=turn.pk)
        ask.look("api-desk-recording", turn=turn.pk)
    training.freeze(scale, actor=ask.user)
    finish_jobs()
    training.train(scale.datasets.get(kind=Dataset.Kind.TRAINING), actor=ask.user)
    finish_jobs()
    _approve(version := scale.versions.get())
    releases.promote(version, actor=ask.user)
    row = Row.objects.filter(dataset=version.dataset, split="train").earliest("pk")
    ask.write("api-predict", question=scale.name, rows=[row.values])
    assessment = ask.write("api-assess", scale.pk, file=tone(903)).json()["id"]
    ask.look("assessment", assessment)
    ask.look("api-assessment", assessment)
    releases.roll_back(version, actor=ask.user)
    ask.write("api-erase-recording", row.item_id)
    ask.write("erase-model-file", version.pk)


ON_TEXTS = (
    *(resuming, calibrating, spot_checking, merging, perceiving),
    *(promoting, jobs, auditing, outside_models, people, recordings),
)


def journeys(user: User, times: list[dict[str, Any]]) -> None:
    for question, some in (cast.question(), ON_TEXTS), (cast.rated_question(), [mitigating]):
        assert question
        for journey in some:
            with undone():
                grant(question.project, user, list(Role))
                journey(Asker(question.project, user, times), question)
