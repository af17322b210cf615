"""Usage and feedback in bulk, for models that are served elsewhere."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.base import Endpoint, Strict
from api.models import Token
from api.resources.base import Number
from api.resources.serving import LONGEST_REPORT, check_count, company_field
from engine.errors import BadInput
from monitoring import tickets
from monitoring.actions import feedback
from monitoring.models import Outcome

MOST_EVENTS = 5_000
MOST_SENTENCES = 10**9
EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
# For clocks that run a little fast.
LEEWAY = timedelta(hours=1)


class Event(Strict):
    id = serializers.CharField(max_length=200, help_text="Your own, so that sending it again counts once.")
    question = serializers.CharField(help_text="Its name.")
    model_version = serializers.CharField(
        max_length=50, required=False, help_text="The live model's number, if left out."
    )
    company = company_field()
    at = serializers.DateTimeField(required=False, help_text="Now, if left out. UTC, if it has no zone.")

    def validate_at(self, moment: datetime) -> datetime:
        if not EARLIEST <= moment <= timezone.now() + LEEWAY:
            raise serializers.ValidationError("That is in the future, or before 2000.")
        return moment


class UsageEvent(Event):
    sentences = serializers.IntegerField(
        min_value=1, max_value=MOST_SENTENCES, help_text="How many were read."
    )
    flagged = serializers.IntegerField(min_value=0, max_value=MOST_SENTENCES)
    scores = serializers.ListField(
        child=Number(min_value=0, max_value=1),
        default=list,
        help_text="Every sentence's score, or a random sample of them, to watch for drift.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if max(attrs["flagged"], len(attrs["scores"])) > attrs["sentences"]:
            raise serializers.ValidationError("There are more flags or scores than sentences.")
        return attrs


class FeedbackEvent(Event):
    outcome = serializers.ChoiceField(Outcome.values)
    text = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=LONGEST_REPORT,
        help_text="The sentence. It is kept, masked, only for `wrongly_flagged` and `missed`.",
    )


class Events(Strict):
    usage = UsageEvent(many=True, default=list, max_length=MOST_EVENTS)
    feedback = FeedbackEvent(many=True, default=list, max_length=MOST_EVENTS)

    def to_internal_value(self, data: Any) -> Any:
        for field in self.fields:
            check_count(data, field, MOST_EVENTS)
        return super().to_internal_value(data)


class Counted(serializers.Serializer):
    counted = serializers.IntegerField()
    repeated = serializers.IntegerField()


class EventsView(Endpoint):
    purposes = [Token.Purpose.EVENTS]

    @extend_schema(operation_id="events", tags=["serving"], request=Events, responses=Counted)
    def post(self, request: Request) -> Response:
        """Count usage and feedback. If one event is wrong, none is counted."""
        given, questions, events = self.valid(Events), feedback.Questions(self.project), []
        now = timezone.now()
        for field, kind in (("usage", feedback.Usage), ("feedback", feedback.Response)):
            for index, event in enumerate(given[field]):
                try:
                    question = questions.find(event.pop("question"))
                except BadInput as error:
                    raise serializers.ValidationError({f"{field}.{index}.question": str(error)}) from None
                key = tickets.seal(field, event["company"], event.pop("id"))
                model = event.pop("model_version", None) or questions.model(question)
                event["at"] = min(event.get("at", now), now)
                events.append(kind(question=question.pk, key=key, model=model, **event))
        counted = feedback.take_in(self.project, events, actor=request.user)
        return Response({"counted": counted, "repeated": len(events) - counted})
