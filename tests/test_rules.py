"""Labels, gates, retrains, promotions and erasures in a seeded random order. The rules must always hold."""

import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from accounts import seals
from accounts.errors import Refused
from accounts.models import Project
from annotation.actions import organising, queue, rulings
from annotation.models import Gate, Label
from annotation.queries.answers import disputed
from audits.models import Template
from catalog import predict
from catalog.models import Dataset, Item, ModelVersion, Question, Row
from catalog.queries import live_version
from evenhand.erasure.actions import erase
from evenhand.verifying import verify
from jobs.models import Job
from jobs.runner import claim, perform
from retraining.actions import releases, training
from tests.cast import ANSWERS, agreed
from tests.desk import small_gate
from tests.production import DEEDS, TRAITS

FEWEST = 8
PLACES = ["Oslo", "sales", "support", "meetings", "reviews", "planning", "the lab", "hiring", "training"]
TIMES = ["on Mondays", "this spring", "every quarter", "after lunch", "last winter", "before launches"]


def sentences(start, count):
    """Distinct families, half to flag."""
    for n in range(start, start + count):
        said = f"is {TRAITS[n // 2 % 4]}" if n % 2 else DEEDS[n // 2 % 4]
        yield f"Maria {said} in {PLACES[n % 9]} {TIMES[n % 7 % 6]}, room {n * 7919}.", ANSWERS[n % 2]


def work_off():
    """The jobs that the steps asked for. A job may be refused, with its cause, but may not crash."""
    while job := Job.objects.filter(state="queued").exclude(lane="scrub").order_by("pk").first():
        perform(claim(job.pk))
        job.refresh_from_db()
        assert job.state == "done" or (job.state == "failed" and "Error" not in job.error), job.error


def retrain(cast, trial=False):
    training.freeze(cast.question, trial=trial, actor=cast.admin)
    work_off()
    training.train(Dataset.objects.filter(kind="training").latest("pk"), actor=cast.admin)
    work_off()


class Loop(RuleBasedStateMachine):
    cast, reached = None, Counter()

    def __init__(self):
        super().__init__()
        self.savepoint = transaction.savepoint_create()
        self.cast.project, self.cast.question = Project.objects.get(), Question.objects.get()
        self.texts, self.labels, self.live = 200, {}, [None]

    @initialize(number=st.integers(0, 1_000))
    def begin(self, number):
        self.chance = random.Random(number)
        self.retrains = [self.pick(False, False, True)]

    @rule()
    def step(self):
        """Given several rules, Hypothesis leaves most out of each run, and there are only two runs."""
        often = (self.label, self.decide, self.promote_or_roll_back)
        self.pick(*often, *often, self.upload_labels, self.close_resume_or_rule, self.retrain, self.erase)()

    def pick(self, *options):
        return self.chance.choice(options)

    def version(self):
        return self.pick(*ModelVersion.objects.order_by("pk"))

    def teardown(self):
        try:
            seals.sweep()
            assert verify().problems == []
        finally:
            transaction.savepoint_rollback(self.savepoint)

    def attempt(self, action, *arguments, **options):
        with suppress(Refused, PermissionDenied):
            action(*arguments, **options)
            self.reached[action.__name__] += 1
            return True

    def fresh(self, count):
        self.texts += count
        return list(sentences(self.texts - count, count))

    def upload_labels(self):
        wrong, purpose = self.pick(0, 1, 6), self.pick("training", "gold")
        texts = self.pick(self.fresh(12), self.fresh(12), list(sentences(0, 12)))
        rows = agreed(texts, f"u{len(self.labels)}-")
        for n in range(wrong):
            rows[2 * n] = (*rows[2 * n][:3], ANSWERS[rows[2 * n][3] == "No"])
        self.attempt(self.cast.upload, rows, purpose=purpose)

    def label(self):
        rater, count, careless = self.pick("ann", "ben", "manager"), self.pick(3, 10), self.pick(0, 0, 1)
        if not Gate.objects.filter(state="labelling").exists():
            self.cast.upload_texts([text for text, _ in self.fresh(FEWEST)])
        actor = getattr(self.cast, rater)
        with suppress(PermissionDenied):
            for n in range(count):
                if turn := queue.claim(self.cast.project, actor=actor):
                    answer = n % 2 if careless else int(" is " in turn.item.text)
                    self.attempt(queue.submit, turn.batch.gates.get(), turn.item_id, answer, actor=actor)

    def close_resume_or_rule(self):
        gate, lead = self.pick(*Gate.objects.order_by("-pk")[:3]), self.cast.lead
        self.attempt(organising.resume, gate, actor=lead) or self.attempt(
            organising.close, gate.batch, "Time is up", actor=lead
        )
        for row in disputed(gate)[:1]:
            self.attempt(rulings.rule, gate, row["item"], self.pick(0, 1), actor=lead)

    def retrain(self):
        # It is by far the slowest step.
        if self.retrains:
            self.attempt(retrain, self.cast, trial=self.retrains.pop())

    def decide(self):
        version, actor = self.version(), self.pick(*[self.cast.manager] * 3, self.cast.admin)
        if self.pick(1, 1, 1, 0):
            review_on = timezone.localdate() + timedelta(days=30)
            self.attempt(releases.approve, version, reason="A small suite", review_on=review_on, actor=actor)
        else:
            self.attempt(releases.send_back, version, "Not yet", actor=actor)

    def promote_or_roll_back(self):
        version = self.version()
        if self.attempt(releases.roll_back, version, actor=self.cast.admin):
            assert self.live.pop() == version
        elif self.attempt(releases.promote, version, actor=self.cast.admin):
            self.live.append(version)
            signed = version.sign_offs.latest("pk")
            assert signed.approved and signed.manager == self.cast.manager and not version.trial
            assert signed.binding["model"] == version.sha256
            assert version.audits.filter(suite__sha256=signed.binding["suite"]).exclude(verdict="disparity")

    def erase(self):
        item = self.pick(*Item.objects.filter(purpose="training").order_by("pk"))
        self.attempt(erase, self.cast.project, [item.pk], actor=self.cast.admin)

    @invariant()
    def labels_are_only_added(self):
        now = {pk: rest for pk, *rest in Label.objects.values_list("pk", "item", "rater", "answer")}
        assert all(now[pk] == was for pk, was in self.labels.items())
        self.labels = now

    @invariant()
    def only_agreement_opens_a_gate(self):
        for gate in Gate.objects.filter(state="open"):
            found = gate.latest.agreement
            assert found["kappa"] > 0.7 and found["items"] >= FEWEST
            assert not gate.batch.slots.filter(done=False).exists()

    @invariant()
    def datasets_hold_gated_labels_and_nothing_held_out(self):
        rows = Row.objects.filter(dataset__trial=False)
        assert not rows.exclude(item__in=Label.objects.filter(gate__state="open").values("item")).exists()
        assert not rows.filter(item__family="").exists()
        trained = rows.exclude(split="gold").values("item__family")
        sealed = Template.objects.filter(part="sealed", suite__trial_of=None)
        for held in (rows.filter(split="gold"), sealed):
            assert not held.filter(item__family__in=trained).exists()

    @invariant()
    def the_live_model_was_promoted_and_has_its_file(self):
        assert live_version(self.cast.question) == self.live[-1]
        if self.live[-1]:
            predict.check_intact(self.live[-1])


def test_the_rules_hold_in_any_order_of_work(cast):
    small_gate(cast, FEWEST)
    cast.upload(agreed(list(sentences(0, 24))))
    cast.upload(agreed(list(sentences(100, 60)), "g"), purpose="gold")
    retrain(cast)
    Loop.cast = cast
    how = settings(
        max_examples=2,
        stateful_step_count=60,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(1)(Loop), settings=how)
    wanted = {"upload", "submit", "close", "retrain", "approve", "promote", "roll_back", "erase"}
    print(Loop.reached)
    assert wanted <= Loop.reached.keys()
