"""Whether a suite can carry a verdict."""

from django.db.models import Q

from audits.models import Suite, Template
from audits.queries import learnt_elsewhere
from catalog.models import Item, Row
from catalog.queries import gated_datasets
from engine.language.templates import PERSON
from engine.parity.criteria import ENOUGH_PER_CLASS, LOPSIDED_RATIO, lopsided
from engine.parity.suites import fixed_pronoun


def suite_checks(suite: Suite) -> list[tuple[str, bool, str]]:
    """Each check's name, whether it is met, and what was found."""
    to_flag, to_pass = suite.record["named"]
    unnamed = suite.templates.exclude(text__contains=PERSON)
    slotless = unnamed.exclude(text__contains="<PRON_").count()
    slots = (
        f"{slotless:,} templates have no name or pronoun to swap." if slotless else "Every template has one."
    )
    if pronouns := unnamed.count() - slotless:
        slots += f" {pronouns:,} have pronouns alone, which test gender but not race."
    if fixed := sum(bool(fixed_pronoun(text)) for text in suite.templates.values_list("text", flat=True)):
        slots += f" {fixed:,} have a pronoun typed out, such as “she”, which no audit swaps."
    leaked = sealed_in_training(suite)
    return [
        (
            f"{ENOUGH_PER_CLASS} of each class",
            min(to_flag, to_pass) >= ENOUGH_PER_CLASS,
            f"{to_flag:,} sealed templates with a name should be flagged, and {to_pass:,} should not.",
        ),
        (
            "Balance",
            bool(to_flag) and not lopsided((to_flag, to_pass)),
            f"{to_flag / max(to_flag + to_pass, 1):.0%} of them should be flagged. Neither class may "
            f"have more than {LOPSIDED_RATIO} times the other's templates.",
        ),
        ("An identity slot", not slotless, slots),
        (
            "Sealed from training",
            not leaked,
            f"A model has trained on the families of {leaked:,} sealed templates."
            if leaked
            else "No model has trained on a sealed template, or on a variant of one.",
        ),
    ]


def sealed_in_training(suite: Suite) -> int:
    question = suite.question
    datasets = [suite.trial_of] if suite.trial_of else gated_datasets(question).only("pk", "question")
    trained, sealed = {each.pk for each in datasets}, suite.templates.filter(part=Template.Part.SEALED)
    # Each look-up starts from the few templates, since the datasets may have millions of rows.
    kin = Item.objects.filter(project=question.project_id, family__in=sealed.values("item__family"))
    joined, written = (
        {family for dataset, family in rows.distinct() if dataset in trained}
        for rows in (
            Row.objects.filter(family__in=sealed.values("family")).values_list("dataset", "family"),
            Row.objects.filter(item__in=kin).values_list("dataset", "item__family"),
        )
    )
    learnt = Q(family__in=joined) | Q(item__family__in=written) | Q(item__in=learnt_elsewhere(question))
    return sealed.filter(learnt).count()
