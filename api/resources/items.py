"""Items with their labels, exports, and batches built from a search. Every read goes through a Sight."""

from typing import Any

from django.http import Http404, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from accounts.permissions import Permission
from annotation.actions import building, exports, pruning
from annotation.forms.browsing import BuildForm, SearchForm
from annotation.queries import browsing, items
from annotation.queries.sight import Sight
from api.base import Strict
from api.paging import PageSize
from api.resources.base import Id, Ids, Reason, Resource, answer_index, files, like, pick, pick_each
from api.resources.batches import BatchResource, BatchSerializer
from api.resources.jobs import JobSerializer, started
from catalog.models import Item, Question
from engine.formats import FORMATS
from jobs.models import Job


class Search(Strict):
    text = like(SearchForm, "text", default="", help_text="Words that the text must hold.")
    answer = serializers.CharField(required=False, help_text="With `rater`, that rater gave it.")
    rater = Id(required=False)
    state = serializers.ChoiceField(browsing.State.choices, required=False)
    batch = Id(required=False)
    disagreement = serializers.BooleanField(default=False)
    items = Ids()


def _search(question: Question, given: dict[str, Any]) -> browsing.Search:
    if "answer" in given:
        given["answer"] = answer_index(question, given["answer"], "answer")
    if "rater" in given:
        pick(question.project.raters.all(), given["rater"], "rater")
    if "batch" in given:
        given["gate"] = pick(question.gates.all(), given.pop("batch"), "batch").pk
    given["items"] = tuple(given.get("items", ()))
    return browsing.Search(**given)


class ItemSearch(Search):
    after = Id(default=0, help_text="`next` sets it.")
    page_size = PageSize(default=browsing.PAGE)


class LabelSerializer(serializers.Serializer):
    rater = serializers.CharField()
    answer = serializers.CharField()
    counts = serializers.BooleanField(help_text="False for a model, or a rater who was set aside.")


class ItemSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    source_id = serializers.CharField(allow_null=True, help_text="Its id in its file. Null while veiled.")
    kind = serializers.CharField(help_text="text, row or recording.")
    text = serializers.CharField()
    values = serializers.DictField(allow_null=True, help_text="A table row's features.")
    state = serializers.CharField(help_text="unasked, labelling, open or shut.")
    batch = serializers.IntegerField(source="gate.pk", allow_null=True, help_text="The latest with labels.")
    labels = LabelSerializer(many=True)
    ruling = serializers.CharField(allow_null=True)


class ItemPage(serializers.Serializer):
    next = serializers.URLField(allow_null=True, help_text="Follow it until null, even from an empty page.")
    results = ItemSerializer(many=True)


class ItemsView(Resource):
    serializer_class = ItemPage

    @extend_schema(parameters=[ItemSearch])
    def get(self, request: Request, pk: int) -> Response:
        """Texts with their labels, by id. One that you may yet label is veiled: it shows none."""
        question = self.load(Question, pk, Permission.READ)
        given = self.valid(ItemSearch, request.query_params)
        place = {"after": given.pop("after"), "size": given.pop("page_size")}
        view, search = browsing.View(question, request.user), _search(question, given)
        if search.disagreement:
            exports.watch_unfinished(view, search)
        found = browsing.find(view, search, **place)
        lines = items.lines(view, found.items)
        exports.watch_compared(view, lines)
        rows = Item.objects.filter(pk__in=found.items)
        content = {row["pk"]: row for row in rows.values("pk", "kind", "text", "values")}
        source_ids = dict(rows.exclude(view.veiled()).values_list("pk", "source_id"))
        results = [
            {
                **vars(line),
                "source_id": source_ids.get(int(line.id)),
                **content[int(line.id)],
                "labels": [
                    {"rater": rater, "answer": answer, "counts": counts}
                    for rater, (answer, counts) in line.given.items()
                ],
                "ruling": line.ruling or None,
            }
            for line in lines
        ]
        more = found.more and replace_query_param(request.build_absolute_uri(), "after", found.more)
        return self.show({"next": more, "results": results})


class Happening(serializers.Serializer):
    at = serializers.DateTimeField()
    who = serializers.CharField()
    what = serializers.CharField()
    question = serializers.IntegerField(source="question.pk", allow_null=True)
    batch = serializers.IntegerField(source="gate.pk", allow_null=True)
    answer = serializers.CharField()
    detail = serializers.CharField()
    marked = serializers.ListField(child=serializers.CharField(), help_text="The words that decided it.")


class Grouped(serializers.Serializer):
    groups = serializers.DictField(
        child=serializers.CharField(), allow_null=True, help_text="Null while you may yet rate or rule on it."
    )
    group_sources = serializers.DictField(
        child=serializers.CharField(), allow_null=True, help_text="self_reported, perceived or unstated."
    )


def grouped(item: Item, sight: Sight) -> dict[str, Any]:
    """The fields of Grouped, unless they are hidden."""
    if (groups := sight.groups(item)) is None:
        return {}
    return {
        "groups": {grouping.name: group for grouping, group in groups if group},
        "group_sources": {grouping.name: grouping.source for grouping, group in groups if group},
    }


class ItemHistory(Grouped):
    id = serializers.IntegerField()
    kind = serializers.CharField(help_text="text, row or recording.")
    text = serializers.CharField()
    values = serializers.DictField(allow_null=True, help_text="A table row's features.")
    veiled = serializers.BooleanField(help_text="You may yet label it, so all else is null.")
    source_id = serializers.CharField(allow_null=True)
    purpose = serializers.CharField(allow_null=True)
    history = Happening(many=True, allow_null=True)


class ItemView(Resource):
    serializer_class = ItemHistory

    def get(self, request: Request, pk: int) -> Response:
        """A text, with every label, ruling and note that it has had."""
        item, sight = self.load(Item, pk, Permission.READ), Sight(self.project, request.user)
        if not sight.items().filter(pk=pk).exists():
            raise Http404
        history = items.history(sight, item)
        shown = {"kind": item.kind, "text": item.text, "values": item.values}
        if history is not None:
            shown |= {"source_id": item.source_id, "purpose": item.purpose}
        shown |= grouped(item, sight)
        return self.show(shown | {"id": pk, "veiled": history is None, "history": history})


class Export(Strict):
    format = serializers.ChoiceField(list(FORMATS), default="csv")
    search = Search(default=dict)


class ExportView(Resource):
    @extend_schema(request=Export, responses=files(*(kind.content_type for kind in FORMATS.values())))
    def post(self, request: Request, pk: int) -> HttpResponseBase:
        """A file of texts, labels and rulings, which an import reads back. It is logged."""
        question, given = self.load(Question, pk, Permission.STEER), self.valid(Export)
        suffix = given["format"]
        content = exports.export(
            question, _search(question, given["search"]), format=suffix, actor=request.user
        )
        headers = {"Content-Disposition": content_disposition_header(True, f"labels-{pk}.{suffix}")}
        return StreamingHttpResponse(content, content_type=FORMATS[suffix].content_type, headers=headers)


class NewBatch(Strict):
    search = Search(default=dict, help_text="The texts to choose among.")
    size = like(BuildForm, "size")
    raters = like(BuildForm, "raters", default=2)
    name = like(BuildForm, "name", default="")
    method = serializers.ChoiceField(building.Method.choices, default=building.Method.RANDOM.value)
    model = Id(required=False, help_text="It ranks the texts, unless they are drawn at random.")
    again = serializers.BooleanField(default=False, help_text="Include texts that already have labels.")
    also = Ids(help_text="Other questions to ask in the same reading.")
    into = Id(required=False, help_text="A batch that is shut for want of texts.")


class BuiltBatch(BatchSerializer):
    summary = serializers.CharField()


class BuildView(BatchResource):
    serializer_class = BuiltBatch

    @extend_schema(request=NewBatch, responses={201: BuiltBatch, 202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Send texts that are already here to labelling. Choosing them with a model is a job."""
        question, given = self.load(Question, pk, Permission.STEER), self.valid(NewBatch)
        search = _search(question, given.pop("search"))
        given["also"] = pick_each(self.project.questions.all(), given["also"], "also")
        if "model" in given:
            given["version"] = pick(question.versions.all(), given.pop("model"), "model")
        if "into" in given:
            given["into"] = pick(question.gates.all(), given["into"], "into")
        built = building.build_batch(question, search, **given, actor=request.user)
        if isinstance(built, Job):
            return started(built)
        return self.show(self.described([built.gate])[0] | {"summary": built.summary}, 201)


class TakeOut(Reason):
    search = Search()


class TakenOut(serializers.Serializer):
    summary = serializers.CharField()


class TakeOutView(Resource):
    serializer_class = TakenOut

    @extend_schema(request=TakeOut)
    def post(self, request: Request, pk: int) -> Response:
        """Take texts that no rater has been handed out of their batches. They stay in the project."""
        question, given = self.load(Question, pk, Permission.STEER), self.valid(TakeOut)
        search = _search(question, given["search"])
        return self.show({"summary": pruning.take_out(question, search, given["reason"], actor=request.user)})
