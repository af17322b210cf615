"""Renames a sheet's raters and answers, as a preview or a caller asks."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from engine.errors import BadInput
from engine.formats.sheet import Sheet, Vote
from engine.formats.spelling import check, fold, quoted


def renamed(
    sheet: Sheet,
    *,
    raters: Mapping[str, str] | None = None,
    answers: Mapping[str, str] | None = None,
    models: Collection[str] = (),
) -> Sheet:
    """The sheet under other names. An answer mapped to "" is no answer. `models` names raters.

    Two raters can become one, unless they differ on an item.
    """
    raters, answers = raters or {}, answers or {}
    names = {vote.rater for vote in sheet.votes}
    for name in raters.values():
        check(name, "rater's name", "The raters")
    keys = {name: fold(raters.get(name, name)) for name in names}
    votes: dict[tuple[str, int, str, str], Vote] = {}
    for vote in sheet.votes:
        if not (answer := answers.get(vote.answer, vote.answer)):
            continue
        origin = "model" if vote.rater in models else vote.origin
        new = vote._replace(rater=raters.get(vote.rater, vote.rater), answer=answer, origin=origin)
        earlier = votes.setdefault((vote.part, vote.item, keys[vote.rater], origin), new)
        if earlier.answer != answer:
            raise BadInput(
                f"{vote.where}: two raters are both named {quoted(new.rater)}, and they differ on this item "
                f"(see {earlier.where.lower()}). Give each a name of their own."
            )
    rulings = [
        ruling._replace(answer=answer)
        for ruling in sheet.rulings
        if (answer := answers.get(ruling.answer, ruling.answer))
    ]
    return replace(sheet, votes=list(votes.values()), rulings=rulings)
