"""What one reader of evidence may see of a project's texts. Browsing and exports read through this alone.

Someone who may yet label a text sees no label, batch or purpose of it, or of its duplicates: it is veiled.
Nor do they see its groups, which stay hidden for longer: see `ungrouped`.
"""

from functools import cached_property
from typing import Any

from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from accounts.models import Project, User
from accounts.permissions import Permission, permissions
from annotation.models import Batch, Gate, Label, Origin, Reference, Ruling, Turn
from annotation.queries.groups import groups_of
from annotation.queries.plans import by_item
from catalog.models import Grouping, Item, Purpose

Link = Batch.items.through


class Sight:
    def __init__(self, project: Project, user: User) -> None:
        self.project, self.user = project, user
        self.held = permissions(user, project)

    @cached_property
    def own_batches(self) -> list[int]:
        """Those that this person could label. Whom a batch is assigned to can change, so that is ignored."""
        if Permission.LABEL not in self.held:
            return []
        gates = Gate.objects.filter(
            batch__project=self.project, state=Gate.State.LABELLING, batch__on_show=False
        )
        return list(gates.values_list("batch", flat=True).distinct())

    @cached_property
    def _sample(self) -> QuerySet[Turn] | None:
        turns = Turn.objects.filter(
            rater__user=self.user, rater__project=self.project, kind=Turn.Kind.REVIEW, state=Turn.State.OPEN
        )
        return turns if turns.exists() else None

    @property
    def veils(self) -> bool:
        return bool(self.own_batches) or self._sample is not None

    def _in_hand(self) -> Q:
        """True of the items that the desk may hand to this person."""
        links = by_item(Link.objects.filter(item=OuterRef("pk")), "batch").filter(
            batch_no__in=self.own_batches
        )
        references = Reference.objects.filter(batch__in=self.own_batches)
        found = Q(Exists(links)) | Q(pk__in=references.values("item"))
        return found if self._sample is None else found | Q(pk__in=self._sample.values("item"))

    def in_hand_revision(self) -> list[Any]:
        """A value that changes whenever those items may have."""
        batches = Batch.objects.filter(pk__in=self.own_batches).order_by("pk").values_list("pk", "size")
        references = Reference.objects.filter(batch__in=self.own_batches).aggregate(Max("pk"))
        sample = [] if self._sample is None else sorted(self._sample.values_list("item", flat=True))
        return [[*batches], references, sample]

    def _kin(self, path: str) -> QuerySet[Item]:
        return Item.objects.filter(project=self.project, family=OuterRef(f"{path}family"))

    def veiled(self, path: str = "") -> Q:
        """True of veiled items, which the query reaches by `path`."""
        return Q(Exists(self._kin(path).filter(self._in_hand()))) if self.veils else Q(pk__in=[])

    @cached_property
    def _to_come(self) -> list[Gate]:
        """Gates at which this person may yet rate or rule. Whoever started a batch had its groups already."""
        if Permission.LABEL not in self.held or not self.project.groupings.exists():
            return []
        states = [Gate.State.SHUT, *[Gate.State.OPEN] * (Permission.ADJUDICATE in self.held)]
        gates = Gate.objects.filter(question__project=self.project, question__grouping=None, state__in=states)
        return list(gates.filter(batch__next_round=None).exclude(batch__created_by=self.user))

    @property
    def hides_groups(self) -> bool:
        return self.veils or bool(self._to_come)

    def ungrouped(self, path: str = "") -> Q:
        """True of the items whose groups are hidden: the veiled, those that a spot check or a fresh round may
        bring to this person, and those that wait for their ruling."""
        item, hidden = OuterRef(f"{path}pk"), self.veiled(path)
        if shut := [gate.batch_id for gate in self._to_come if gate.state == Gate.State.SHUT]:
            hidden |= Q(Exists(by_item(Link.objects.filter(item=item), "batch").filter(batch_no__in=shut)))
        if opened := [gate.pk for gate in self._to_come if gate.state == Gate.State.OPEN]:
            labels, rulings = (by_item(model.objects.all(), "gate") for model in (Label, Ruling))
            beside = {"item": OuterRef("item"), "gate_no": OuterRef("gate")}
            differs = Exists(labels.filter(**beside).exclude(answer=OuterRef("answer")))
            unruled = ~Exists(rulings.filter(**beside))
            hidden |= Q(Exists(labels.filter(differs, unruled, item=item, gate_no__in=opened)))
        return hidden

    def groups(self, item: Item) -> list[tuple[Grouping, str | None]] | None:
        """An item's group in each grouping, with None for unknown; or None if they are hidden."""
        if Item.objects.filter(self.ungrouped(), pk=item.pk).exists():
            return None
        every = list(self.project.groupings.filter(crossing=[]).order_by("pk"))
        found = groups_of(self.project, [item.pk], among=every)[item.pk]
        return [(grouping, found.get(grouping.name)) for grouping in every]

    def items(self) -> QuerySet[Item]:
        """Templates stay out of sight, but for those in hand, whose absence would give their purpose away."""
        shown = ~Q(purpose=Purpose.AUDIT)
        # Callers give a range of ids, which is quicker read from the table than through the project's index.
        items = by_item(Item.objects.all(), "project").filter(project_no=self.project.pk)
        return items.filter(shown | self._in_hand() if self.veils else shown)

    @cached_property
    def _has_models(self) -> bool:
        return self.project.raters.filter(origin=Origin.MODEL).exists()

    def labels(self) -> QuerySet[Any]:
        """Never a veiled item's, and never a model's beside a template. Callers narrow them by gate."""
        labels: QuerySet[Any] = by_item(Label.objects.all(), "gate", "rater")
        if self._has_models:
            template = Exists(self._kin("item__").filter(purpose=Purpose.AUDIT))
            labels = labels.exclude(Q(origin=Origin.MODEL) & Q(template))
        if self._to_come:
            # The answers to a question on a perceived group are groups too.
            rated = Gate.objects.filter(question__grouping__project=self.project).values_list("pk", flat=True)
            if gates := list(rated):
                labels = labels.exclude(Q(gate_no__in=gates) & self.ungrouped("item__"))
        return labels.exclude(self.veiled("item__")) if self.veils else labels
