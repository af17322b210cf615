"""Uploading recordings: in one request, or a file at a time and then the batch."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from annotation.models import Origin
from api.base import Strict
from api.resources.base import Id, Ids, like, pick, pick_each
from api.resources.batches import BatchResource, BatchSerializer
from api.resources.jobs import JobSerializer
from catalog.models import Purpose, Question
from engine.errors import BadInput
from engine.recordings.limits import MAX_BYTES
from recordings.actions import adding, receiving
from recordings.attributes import OTHER_COLUMNS, read_upload
from recordings.forms import LIMITS, RecordingsForm


def recording_field(**options: Any) -> serializers.FileField:
    """An empty file gets its own error later, and does not fail the request."""
    return serializers.FileField(allow_empty_file=True, help_text=f"{LIMITS}.", **options)


class RecordingResource(BatchResource):
    parser_classes = [MultiPartParser]
    # With room for the form's other fields.
    most_bytes = MAX_BYTES + (1 << 19)


class OneRecording(Strict):
    file = recording_field()


class Received(serializers.Serializer):
    id = serializers.IntegerField(help_text="For `received`, within a day.")
    name = serializers.CharField()
    problem = serializers.CharField(help_text="Why it will not be added. Empty for a sound file.")


class ReceiveView(RecordingResource):
    serializer_class = Received

    @extend_schema(request=OneRecording, responses={201: Received})
    def post(self, request: Request) -> Response:
        """Send one file ahead of its upload, when they would not all fit in one request."""
        self.require(Permission.ADMINISTER)
        return self.show(receiving.receive(self.project, **self.valid(OneRecording), actor=request.user), 201)


class RecordingUpload(Strict):
    files = serializers.ListField(child=recording_field(), default=list, help_text="At most 99.")
    received = serializers.ListField(
        child=Id(), default=list, max_length=adding.MOST_FILES, help_text="Ids of files that were sent ahead."
    )
    consent = like(RecordingsForm, "consent", default="")
    table = serializers.FileField(default=None, help_text=RecordingsForm.base_fields["table"].help_text)
    source = serializers.ChoiceField(
        [each.value for each in adding.SOURCES], default="", help_text="Of the table's groups."
    )
    other_columns = serializers.ChoiceField(
        list(OTHER_COLUMNS),
        default="ask",
        help_text="With `ask`, a column that is not recognised is an error.",
    )
    origin = serializers.ChoiceField(
        [Origin.IMPORT.value, Origin.MODEL.value],
        default=Origin.IMPORT.value,
        help_text="Of the table's ratings.",
    )
    name = like(RecordingsForm, "name", default="", help_text="The batch's.")
    gold = serializers.BooleanField(default=False, help_text="For the gold set, and never for training.")
    raters = like(RecordingsForm, "raters", default=2)
    also = Ids(help_text="Other questions to ask in the same viewing.")
    later = serializers.BooleanField(default=False, help_text="Keep unrated recordings out of any batch.")
    into = Id(default=None, help_text="A batch that is shut for want of items. It sets `gold` and `raters`.")


class RefusedFile(serializers.Serializer):
    name = serializers.CharField()
    problem = serializers.CharField()


class RecordingsAdded(serializers.Serializer):
    summary = serializers.CharField()
    items = serializers.ListField(child=serializers.IntegerField(), help_text="With those already here.")
    refused = RefusedFile(many=True)
    warnings = serializers.ListField(child=serializers.CharField())
    batches = BatchSerializer(many=True)
    job = JobSerializer(allow_null=True, help_text="The extraction, if the `recordings` extra is installed.")


class UploadView(RecordingResource):
    serializer_class = RecordingsAdded

    @extend_schema(request=RecordingUpload, responses={201: RecordingsAdded})
    def post(self, request: Request, pk: int) -> Response:
        """Add recordings to a batch. A bad file is listed in `refused`, and the others go on.

        If no file is sound, the answer is 400 with each one's error.
        """
        question, given = self.load(Question, pk, Permission.ADMINISTER), self.valid(RecordingUpload)
        files, ahead = given.pop("files"), given.pop("received")
        if not (files or ahead or given["table"]):
            raise serializers.ValidationError({"files": "Send one or more recordings."})
        arrivals = pick_each(receiving.waiting(self.project, request.user), ahead, "received")
        options = self._options(question, given)
        sent = [receiving.receive(self.project, file, actor=request.user) for file in files]
        try:
            added = adding.add(question, [*arrivals, *sent], **options, actor=request.user)
        finally:
            receiving.discard(sent)
        refused = [{"name": name, "problem": problem} for name, problem in added.refused]
        if not added.items:
            raise BadInput(" ".join([*(f"{name}: {why}" for name, why in added.refused), *added.warnings]))
        return self.show(vars(added) | {"refused": refused, "batches": self.described(added.gates)}, 201)

    def _options(self, question: Question, given: dict[str, Any]) -> dict[str, Any]:
        given["table"] = read_upload(given["table"], question.name, given.pop("other_columns"))
        given["purpose"] = Purpose.GOLD if given.pop("gold") else Purpose.TRAINING
        given["queue"] = not given.pop("later")
        given["also"] = pick_each(self.project.questions.all(), given["also"], "also")
        if given["into"] is not None:
            into = pick(question.gates.all(), given["into"], "into")
            given |= {"into": into, "purpose": into.batch.purpose, "raters": into.batch.raters_needed}
        return given
