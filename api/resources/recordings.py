"""Recordings, with their features and transcripts."""

from dataclasses import asdict
from typing import Any

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from annotation.queries.sight import Sight
from api.base import Strict
from api.resources import assessments, recording_uploads
from api.resources.base import Id, Resource, files, like
from api.resources.items import Grouped, grouped
from api.resources.jobs import JobSerializer, started
from catalog.models import Item
from recordings import quality, queries
from recordings.actions import measuring
from recordings.forms import TranscriptForm
from recordings.streaming import stream


def _figures(help_text: str) -> serializers.DictField:
    return serializers.DictField(
        child=serializers.FloatField(allow_null=True), allow_null=True, help_text=help_text
    )


class RecordingLine(serializers.Serializer):
    id = serializers.IntegerField(help_text="Its item's.")
    label = serializers.CharField(help_text="What raters see it as.")
    state = serializers.CharField(
        help_text="waiting, failed, partial or measured; or hidden, with nulls, if you may yet rate it."
    )
    name = serializers.CharField(allow_null=True, help_text="The file's, as uploaded.")
    consent = serializers.CharField(allow_null=True)
    has_picture = serializers.BooleanField(allow_null=True)
    problem = serializers.CharField(help_text="Why extraction failed, if it did.")
    features = _figures("The nine. One that is not measurable is null.")
    quality = _figures("How well extraction went.")
    checked = serializers.BooleanField(help_text="A person has saved its transcript.")


class Timed(serializers.Serializer):
    start = serializers.FloatField(help_text="In seconds.")
    end = serializers.FloatField()


class SpokenWord(Timed):
    text = serializers.CharField()
    confidence = serializers.FloatField(allow_null=True, help_text="Null for a word that a person typed.")
    filler = serializers.BooleanField(source="is_filler")


class GazeEvent(Timed):
    feature = serializers.CharField()
    direction = serializers.CharField()


class RecordingAnalysis(serializers.Serializer):
    duration = serializers.FloatField()
    reasons = serializers.DictField(child=serializers.CharField(), help_text="For each feature that is null.")
    transcript = serializers.CharField()
    words = SpokenWord(many=True)
    pauses = Timed(many=True)
    gaze_events = GazeEvent(many=True)


class RecordingDetail(RecordingLine, Grouped):
    extraction = serializers.IntegerField(allow_null=True, help_text="Changes with each correction.")
    analysis = RecordingAnalysis(allow_null=True)


class RecordingSearch(Strict):
    state = serializers.CharField(required=False)

    def validate_state(self, state: str) -> str:
        return serializers.ChoiceField(list(queries.STATES)).run_validation(state)


class RecordingsView(Resource):
    serializer_class = RecordingLine

    @extend_schema(parameters=[RecordingSearch], responses=RecordingLine(many=True))
    def get(self, request: Request) -> Response:
        """The project's recordings, newest first."""
        self.require(Permission.READ)
        state = self.query(RecordingSearch).get("state")
        return self.paged(
            [each for each in queries.lines(self.project, request.user) if state in (None, each.state)]
        )


class OneResource(Resource):
    serializer_class = RecordingDetail

    def show_item(self, item: Item) -> Response:
        [line] = queries.lines(self.project, self.request.user, item=item)
        shown: dict[str, Any] = asdict(line) | {"state": line.state}
        if not line.hidden:
            shown |= grouped(item, Sight(self.project, self.request.user))
            if latest := queries.latest(item.recording):
                shown |= {"extraction": latest.pk, "analysis": queries.analysis_of(latest)}
        return self.show(shown)


class RecordingView(OneResource):
    def get(self, request: Request, pk: int) -> Response:
        """A recording's features, with the timeline that they were counted from."""
        return self.show_item(self.load(queries.recorded(), pk, Permission.READ))


class Correction(Strict):
    transcript = like(TranscriptForm, "transcript")
    extraction = Id(source="seen", required=False, help_text="Refuse if this is no longer the latest.")


class TranscriptView(OneResource):
    @extend_schema(request=Correction, responses=RecordingDetail)
    def post(self, request: Request, pk: int) -> Response:
        """Correct the transcript, and count the features again. Earlier versions stay."""
        item = self.load(queries.recorded(), pk, Permission.STEER)
        measuring.correct(item.recording, **self.valid(Correction), actor=request.user)
        return self.show_item(item)


class MediaView(Resource):
    @extend_schema(responses=files("application/octet-stream"))
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The file, or the part that a Range header asks for. Raters get it from the desk, by turn."""
        item = self.load(queries.recorded(), pk, Permission.VIEW)
        self.require_either(Permission.READ, Permission.ADJUDICATE)
        return stream(request._request, item.recording)


class MeasureView(Resource):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Extract the features of every recording that has none, with those that failed before."""
        return started(measuring.measure(self.project, again=True, actor=request.user))


class QualityMean(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    interval = serializers.ListField(child=serializers.FloatField(), allow_null=True, help_text="95%.")
    recordings = serializers.IntegerField(help_text="Those that have this figure.")


class GroupQuality(serializers.Serializer):
    group = serializers.CharField()
    recordings = serializers.IntegerField()
    recognition_confidence = QualityMean()
    corrected_words = QualityMean()
    not_measurable = QualityMean()
    face_found = QualityMean()


class ExtractionQuality(serializers.Serializer):
    grouping = serializers.CharField()
    source = serializers.CharField()
    summary = serializers.CharField()
    groups = GroupQuality(many=True)


class QualityView(Resource):
    serializer_class = ExtractionQuality

    @extend_schema(responses=ExtractionQuality(many=True))
    def get(self, request: Request) -> Response:
        """How well extraction went, for each group of each grouping."""
        self.require(Permission.READ)
        return self.paged(quality.by_group(self.project, queries.lines(self.project, request.user)))


urlpatterns = [
    path(
        "questions/<int:pk>/recordings/", recording_uploads.UploadView.as_view(), name="api-upload-recordings"
    ),
    path("questions/<int:pk>/assessments/", assessments.AssessView.as_view(), name="api-assess"),
    path("assessments/<int:pk>/", assessments.AssessmentView.as_view(), name="api-assessment"),
    path("recordings/", RecordingsView.as_view(), name="api-recordings"),
    path("recordings/files/", recording_uploads.ReceiveView.as_view(), name="api-receive-recording"),
    path("recordings/measure/", MeasureView.as_view(), name="api-measure-recordings"),
    path("recordings/quality/", QualityView.as_view(), name="api-recordings-quality"),
    path("recordings/<int:pk>/", RecordingView.as_view(), name="api-recording"),
    path("recordings/<int:pk>/media/", MediaView.as_view(), name="api-recording-media"),
    path("recordings/<int:pk>/transcript/", TranscriptView.as_view(), name="api-correct-transcript"),
]
