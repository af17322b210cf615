"""A live model's level and feedback for a new recording."""

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.base import Strict
from api.models import Token
from api.resources.base import Resource, like
from api.resources.recording_uploads import RecordingResource, recording_field
from catalog.models import Question
from recordings.actions.assessing import assess
from recordings.forms import AssessForm
from recordings.models import Assessment


class NewRecording(Strict):
    file = recording_field()
    keep = serializers.BooleanField(
        default=False, help_text="Keep it in the project. It then needs `consent`."
    )
    consent = like(AssessForm, "consent", default="")


class FeatureFeedback(serializers.Serializer):
    feature = serializers.CharField()
    label = serializers.CharField()
    value = serializers.FloatField(allow_null=True)
    reason = serializers.CharField(help_text="Why the value is null, if it is.")
    median = serializers.FloatField(allow_null=True, help_text="Of training recordings at `compared_with`.")
    feedback = serializers.CharField(help_text="The comparison in plain words. Empty if either is null.")
    contribution = serializers.FloatField(
        allow_null=True, help_text="Log-odds up or down the scale. Null if the model does not read it."
    )


class AssessmentResult(serializers.Serializer):
    level = serializers.CharField()
    probabilities = serializers.DictField(child=serializers.FloatField())
    compared_with = serializers.CharField(help_text="The top level.")
    features = FeatureFeedback(many=True, help_text="The strongest contribution first.")
    recognition_confidence = serializers.FloatField(allow_null=True)
    note = serializers.CharField()


class AssessmentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    state = serializers.CharField(source="job.state", help_text="queued, running, done, failed or cancelled.")
    progress = serializers.FloatField(source="job.progress")
    error = serializers.CharField(source="job.error")
    job = serializers.IntegerField(source="job_id")
    model_version = serializers.IntegerField(source="version.number", allow_null=True)
    item = serializers.IntegerField(source="item_id", allow_null=True, help_text="If the recording was kept.")
    result = AssessmentResult(allow_null=True)


class AssessView(RecordingResource):
    purposes = [Token.Purpose.SERVE, Token.Purpose.WORK]
    serializer_class = AssessmentSerializer

    @extend_schema(request=NewRecording, responses={202: AssessmentSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Have the live model assess a recording, as a job. Unless it is kept, the file then goes."""
        question = self.load(Question, pk, Permission.STEER)
        return self.show(assess(question, **self.valid(NewRecording), actor=request.user), 202)


class AssessmentView(Resource):
    purposes = [Token.Purpose.SERVE, Token.Purpose.READ, Token.Purpose.WORK]
    serializer_class = AssessmentSerializer

    def get(self, request: Request, pk: int) -> Response:
        """Ask again until its state is done, failed or cancelled. It is deleted after a day."""
        assessment = self.load(Assessment, pk, Permission.STEER)
        if request.auth.purpose == Token.Purpose.SERVE and assessment.asked_by != request.user:
            raise Http404
        return self.show(assessment)
