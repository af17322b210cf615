"""Labelling and ruling. A rater gets no batch's name, no item's purpose or id, and nobody else's answer."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from annotation.actions import queue
from annotation.actions.answering import Given, Reply
from annotation.actions.rulings import rule
from annotation.actions.sitting import require_desk
from annotation.forms.exchange import LONGEST_COMMENT, MOST_ENTRIES, MOST_SPANS
from annotation.forms.labelling import RulingForm
from annotation.models import Gate, Note, Turn
from annotation.queries import answers, work
from annotation.queries.cards import shown
from annotation.queries.disputes import Disputes
from annotation.views.desk import IN_HAND, waiting_for_masks
from api.base import Strict
from api.resources.base import Id, Resource, answer_index, like
from api.resources.questions import RubricRow
from api.resources.shown import ShownItem, described, spans
from catalog.models import Guideline, Item

MOST_IN_HAND = 20


class Answer(Strict):
    question = Id()
    answer = serializers.CharField()
    guideline = Id(required=False, help_text="The version that you read. The latest, if left out.")
    spans = spans(
        default=list,
        max_length=MOST_SPANS,
        help_text="The words that decided it: [start, end] in code points of the text before masking.",
    )


class ReplySerializer(Strict):
    turn = Id()
    given = Answer(many=True, default=list, help_text="An answer to each of the turn's questions.")
    skip = serializers.BooleanField(default=False)
    flag = serializers.CharField(required=False, max_length=LONGEST_COMMENT, help_text="A note for a lead.")
    masking = serializers.CharField(
        required=False, max_length=LONGEST_COMMENT, help_text="A mistake in hiding names."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["given"] and attrs["skip"]:
            raise serializers.ValidationError("Give answers or skip the item, not both.")
        if not any(attrs.get(name) for name in ("given", "skip", *Note.Kind.values)):
            raise serializers.ValidationError("Give answers, skip the item, or write a note.")
        return attrs


class Exchange(Strict):
    replies = ReplySerializer(many=True, default=list, max_length=MOST_ENTRIES)
    wanted = serializers.IntegerField(
        min_value=0, max_value=MOST_IN_HAND, default=IN_HAND, help_text="Turns to hold afterwards."
    )


class Saved(serializers.Serializer):
    turn = serializers.IntegerField()
    refused = serializers.CharField(allow_null=True, help_text="Why it was not saved, if it was not.")
    feedback = serializers.CharField(allow_null=True, help_text="In calibration.")


class TurnSerializer(ShownItem):
    turn = serializers.IntegerField()
    questions = serializers.ListField(child=serializers.IntegerField())
    practice = serializers.BooleanField(help_text="It is part of a calibration round.")


class Asked(serializers.Serializer):
    id = serializers.IntegerField(source="question.pk")
    prompt = serializers.CharField(source="question.prompt")
    answers = serializers.ListField(source="question.answers", child=serializers.CharField())
    guideline = serializers.IntegerField(source="version")
    guideline_text = serializers.CharField(source="text")
    rubric = RubricRow(many=True)


class Desk(serializers.Serializer):
    results = Saved(many=True)
    turns = TurnSerializer(many=True)
    questions = Asked(many=True)
    waiting = serializers.CharField(allow_null=True, help_text="Why more turns cannot be shown just yet.")
    left = serializers.IntegerField(help_text="Items that you could label now, with those in hand.")


class DeskView(Resource):
    serializer_class = Desk

    @extend_schema(request=Exchange)
    def post(self, request: Request) -> Response:
        """Save answers, and take the next items. It is safe to repeat; a new answer replaces the old."""
        require_desk(request.user, self.project, self.held)
        given = self.valid(Exchange)
        replies = self._replies(given["replies"])
        done = queue.exchange(self.project, replies, wanted=given["wanted"], actor=request.user)
        left = work.waiting_for(request.user, self.project)
        return self.show({"results": done.results, "left": left, **_hand(done)})

    def _replies(self, sent: list[dict[str, Any]]) -> list[Reply]:
        questions = self.project.questions.in_bulk()

        def given(answer: dict[str, Any], path: str) -> Given:
            if answer["question"] not in questions:
                raise serializers.ValidationError({f"{path}.question": "This project has no such question."})
            index = answer_index(questions[answer["question"]], answer["answer"], f"{path}.answer")
            return Given(answer["question"], index, answer.get("guideline"), answer["spans"])

        return [
            Reply(
                reply["turn"],
                [given(each, f"replies.{at}.given.{n}") for n, each in enumerate(reply["given"])],
                reply["skip"],
                {kind: reply[kind] for kind in Note.Kind.values if kind in reply},
            )
            for at, reply in enumerate(sent)
        ]


def _hand(done: queue.Exchange) -> dict[str, Any]:
    """Each turn, up to the first whose names have yet to be found."""
    items = Item.objects.select_related("masking", "recording").in_bulk([turn.item_id for turn in done.turns])
    turns, asked, waiting = [], set(), None
    for turn in done.turns:
        gates, item = done.sitting.asked(turn), items[turn.item_id]
        if (seen := shown(item, gates[0].batch)) is None:
            waiting = waiting_for_masks(gates[0].batch)
            break
        questions = [gate.question_id for gate in gates]
        asked.update(questions)
        turns.append(
            {
                "turn": turn.pk,
                **described(seen, "api-desk-recording", f"turn={turn.pk}"),
                "questions": questions,
                "practice": turn.kind == Turn.Kind.CALIBRATION,
            }
        )
    latest = [max(done.sitting.guidelines[question].values()) for question in asked]
    guidelines = Guideline.objects.filter(pk__in=latest).select_related("question").order_by("question")
    return {"turns": turns, "questions": guidelines, "waiting": waiting}


class Side(serializers.Serializer):
    answer = serializers.CharField()
    imported = serializers.BooleanField(help_text="It is the import's, in a spot check.")
    spans = spans()


class Dispute(ShownItem):
    batch = serializers.IntegerField(source="gate.pk")
    question = serializers.IntegerField(source="gate.question_id")
    prompt = serializers.CharField(source="gate.question.prompt")
    answers = serializers.ListField(source="gate.question.answers", child=serializers.CharField())
    item = serializers.IntegerField()
    sides = Side(many=True, help_text="Raters are unnamed, so that a ruling weighs words and not people.")
    flags = serializers.ListField(child=serializers.CharField())


def _disputes(waiting: Sequence[tuple[Gate, int]]) -> list[dict[str, Any]]:
    items = Item.objects.select_related("masking", "recording").in_bulk([item for _, item in waiting])
    labels, flags = defaultdict(list), defaultdict(list)
    voices = answers.voices({gate.pk for gate, _ in waiting}, items)
    for label in voices.select_related("rater").order_by("-answer", "pk"):
        labels[label.gate_id, label.item_id].append(label)
    for note in Note.objects.filter(item__in=items, kind=Note.Kind.FLAG).order_by("pk"):
        flags[note.batch_id, note.item_id].append(note.comment)
    rows, unmasked = [], None
    for gate, item in waiting:
        seen = shown(items[item], gate.batch)
        unmasked = unmasked or (None if seen else gate)
        sides = [
            {
                "answer": gate.question.answers[label.answer],
                "imported": bool(gate.sample_size) and label.rater.user_id is None,
                "spans": label.spans,
            }
            for label in labels[gate.pk, item]
        ]
        row = {"gate": gate, "item": item, "sides": sides, "flags": flags[gate.batch_id, item]}
        rows.append(row | described(seen, "api-disputed-recording", f"item={item}"))
    if unmasked:
        waiting_for_masks(unmasked.batch)
    return rows


class DisputesView(Resource):
    @extend_schema(responses=Dispute(many=True))
    def get(self, request: Request) -> Response:
        """The items of open batches on which raters differ and nobody has ruled: ties, then least sure."""
        self.require(Permission.ADJUDICATE)
        page = self.paginate_queryset(Disputes(self.project))
        return self.get_paginated_response(Dispute(_disputes(page), many=True).data)


class NewRuling(Strict):
    item = Id()
    answer = serializers.CharField()
    example = serializers.BooleanField(default=False, help_text="Quote it in the guideline.")
    why = like(RulingForm, "why", default="", help_text="For the guideline's example.")


class Ruled(serializers.Serializer):
    item = serializers.IntegerField()
    answer = serializers.CharField()
    not_an_example = serializers.CharField(allow_null=True, help_text="Why the guideline cannot quote it.")


class RulingsView(Resource):
    serializer_class = Ruled

    @extend_schema(request=NewRuling)
    def post(self, request: Request, pk: int) -> Response:
        """Settle a disagreement, or change your ruling. No ruling enters kappa."""
        gate, given = self.load(Gate, pk, Permission.ADJUDICATE), self.valid(NewRuling)
        item, answer = given.pop("item"), answer_index(gate.question, given.pop("answer"), "answer")
        obstacle = rule(gate, item, answer, **given, actor=request.user)
        return self.show(
            {"item": item, "answer": gate.question.answers[answer], "not_an_example": obstacle or None}
        )
