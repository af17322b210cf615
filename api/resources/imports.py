"""Imports, through the reader that the upload page and the commands use."""

from collections import Counter
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from annotation import reading
from annotation.actions.uploads import upload
from annotation.forms.files import UploadForm
from annotation.models import Origin
from annotation.views.uploads import may_hide_labels
from api.base import Strict
from api.resources.base import MOST_FILE_BYTES, Id, Ids, Number, like, pick, pick_each
from api.resources.batches import BatchResource, BatchSerializer
from catalog.bulk import uncollected
from catalog.models import Purpose, Question
from engine.errors import BadInput
from engine.formats import MAX_BYTES, MAX_NAME, ROLES, Preview, renamed
from engine.formats.columns import SOURCES

MOST_SHOWN = 200


class Mapping(Strict):
    columns = serializers.DictField(
        child=serializers.ChoiceField(list(ROLES.items()), allow_blank=True),
        default=dict,
        help_text="What each column holds. If any is named, the others are not read.",
    )
    raters = serializers.DictField(
        child=serializers.CharField(max_length=MAX_NAME), default=dict, help_text="New names for raters."
    )
    answers = serializers.DictField(
        child=serializers.CharField(max_length=MAX_NAME, allow_blank=True),
        default=dict,
        help_text='The question\'s answer for each value in the file, or "" for no answer.',
    )
    models = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        help_text="The raters that are models, as the file names them.",
    )
    cuts = serializers.ListField(
        child=Number(),
        default=list,
        max_length=20,
        help_text="To band numeric labels: the number at which each answer but the lowest starts.",
    )
    sources = serializers.DictField(
        child=serializers.ChoiceField(list(SOURCES)), default=dict, help_text="Where each group came from."
    )


@extend_schema_field(Mapping)
class MappingField(serializers.JSONField):
    """A form has no nesting, so this part of it is JSON."""


class File(Strict):
    file = serializers.FileField(max_length=255, help_text=UploadForm.base_fields["file"].help_text)
    mapping = MappingField(default=dict)

    def validate_mapping(self, given: Any) -> dict[str, Any]:
        return Mapping().run_validation(given)


class Import(File):
    purpose = serializers.ChoiceField(Purpose.choices, required=False, help_text="training, if left out.")
    raters = like(UploadForm, "raters", required=False, help_text="For each unlabelled text. 2, if left out.")
    origin = serializers.ChoiceField(
        [Origin.IMPORT.value, Origin.MODEL.value],
        default=Origin.IMPORT.value,
        help_text="Who made the labels: people, each blind to the others; or a model.",
    )
    also = Ids(help_text="Other questions to ask in the same reading.")
    later = serializers.BooleanField(default=False, help_text="Keep unlabelled texts out of any batch.")
    into = Id(required=False, help_text="A batch that is shut for want of texts. It sets purpose and raters.")


class ColumnSerializer(serializers.Serializer):
    name = serializers.CharField()
    role = serializers.CharField(help_text="Empty if it is not read.")
    values = serializers.ListField(child=serializers.CharField())


class PreviewSerializer(serializers.Serializer):
    problem = serializers.CharField(help_text="Why the file cannot be read as it stands, if it cannot.")
    columns = ColumnSerializer(many=True)
    guessed = serializers.BooleanField(help_text="It has no text. To import its rows, send `columns` back.")
    items = serializers.IntegerField(default=0)
    raters = serializers.DictField(child=serializers.IntegerField(), default=dict)
    answers = serializers.DictField(child=serializers.IntegerField(), default=dict)
    warnings = serializers.ListField(child=serializers.CharField(), default=list)


class Imported(serializers.Serializer):
    summary = serializers.CharField()
    items = serializers.IntegerField()
    labels = serializers.IntegerField()
    skipped = serializers.DictField(child=serializers.IntegerField(), help_text="Rows left out, by reason.")
    warnings = serializers.ListField(child=serializers.CharField())
    batches = BatchSerializer(many=True)


class FileResource(BatchResource):
    parser_classes = [MultiPartParser]
    most_bytes = MOST_FILE_BYTES


def _read(question: Question, file: Any, mapping: dict[str, Any]) -> tuple[Preview, bool]:
    names = dict(mapping)
    seen, guessed = reading.read(question, file.read(MAX_BYTES + 1), file.name, names.pop("columns"))
    if seen.sheet is None or not any(names.values()):
        return seen, guessed
    sheet = reading.with_sources(seen.sheet, names.pop("sources"))
    if cuts := names.pop("cuts"):
        names["answers"] = reading.bands(question, sheet, cuts) | names["answers"]
    # With a misspelt name, a model's labels would pass for a person's.
    raters = {vote.rater for vote in seen.sheet.votes}
    for field in ("raters", "models"):
        if unknown := [name for name in names[field] if name not in raters]:
            raise serializers.ValidationError(
                {f"mapping.{field}": f"The file has no rater {unknown[0][:MAX_NAME]}."}
            )
    return Preview(seen.columns, renamed(sheet, **names)), guessed


class PreviewView(FileResource):
    serializer_class = PreviewSerializer

    @extend_schema(request=File)
    def post(self, request: Request, pk: int) -> Response:
        """What an import would read from a file: its columns, and labels by rater and answer."""
        seen, guessed = _read(self.load(Question, pk, Permission.ADMINISTER), **self.valid(File))
        shown: dict[str, Any] = {"problem": seen.problem, "columns": seen.columns, "guessed": guessed}
        if sheet := seen.sheet:
            shown |= {
                "items": len(sheet.items),
                "raters": dict(Counter(vote.rater for vote in sheet.votes).most_common(MOST_SHOWN)),
                "answers": dict(Counter(vote.answer for vote in sheet.votes).most_common(MOST_SHOWN)),
                "warnings": sheet.warnings,
            }
        return self.show(shown)


class ImportsView(FileResource):
    serializer_class = Imported

    @extend_schema(request=Import, responses={201: Imported})
    @uncollected()
    def post(self, request: Request, pk: int) -> Response:
        """Import a file, whole or not at all. Labelled texts go to the gate, and the others to linguists."""
        question, given = self.load(Question, pk, Permission.ADMINISTER), self.valid(Import)
        file, mapping = given.pop("file"), given.pop("mapping")
        options = self._options(question, given)
        seen, guessed = _read(question, file, mapping)
        if guessed:
            raise BadInput(
                "The table has no column of texts. To import its rows, say in `mapping.columns` which "
                "columns are features, groups and labels. A preview suggests them."
            )
        if seen.sheet is None:
            raise BadInput(seen.problem)
        if not mapping["columns"] and may_hide_labels(seen, seen.sheet):
            unread = ", ".join([column.name for column in seen.columns if not column.role][:10])
            raise BadInput(
                f"No labels were found, and these columns were not read: {unread}. "
                "Name the columns to read in `mapping`, so that no label is lost."
            )
        done = upload(question, seen.sheet, name=file.name, **options, actor=request.user)
        more = {"summary": done.summary, "skipped": +done.skipped, "warnings": seen.sheet.warnings}
        return self.show(vars(done) | more | {"batches": self.described(done.gates)}, 201)

    def _options(self, question: Question, given: dict[str, Any]) -> dict[str, Any]:
        given["queue"] = not given.pop("later")
        given["also"] = pick_each(self.project.questions.all(), given["also"], "also")
        if "into" not in given:
            return {"purpose": Purpose.TRAINING, "raters": 2} | given
        into = pick(question.gates.all(), given["into"], "into")
        fixed = {"purpose": into.batch.purpose, "raters": into.batch.raters_needed}
        for name, value in fixed.items():
            if given.get(name, value) != value:
                raise serializers.ValidationError({name: f"That batch has {value}. Leave this out."})
        return given | fixed | {"into": into}
