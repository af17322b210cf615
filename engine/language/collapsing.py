"""Make the he, she and they forms of a text one string. The result is for models, and is not grammatical."""

import re

from engine.language import verbs

# "Her" is both "him" and "his", and "his" is both "her" and "hers", so without a parse all must be one word.
_COMMON_FORM = {
    **dict.fromkeys(("he", "she"), "they"),
    **dict.fromkeys(("him", "his", "her", "hers", "their", "theirs"), "them"),
    **dict.fromkeys(("himself", "herself", "themself"), "themselves"),
    **dict.fromkeys(("hes", "shes", "theyre", "theyve"), "they're"),
    **verbs.PLURALS,
}
_WORD = re.compile(r"\b[A-Za-z]+(?:['’][tT])?\b")
_CONTRACTION = re.compile(r"(?i)\b(they)['’](s|re|ve)\b")
_TITLE = re.compile(
    r"\b(?:(?i:mr|mrs|mx)\b\.?|Ms\b\.?|(?:(?i:ms)\.?|Miss|(?i:mister|sir|madam))(?= <PERSON>))"
)
_SUBJECT = re.compile(r"(?i)\bthey\b")
# A verb that agrees with a pronoun follows it, or follows the word that joins it to an earlier verb.
_VERB = re.compile(
    rf"(?i)((?:\b(?:they|and|but|or|nor|yet|then|so)\b|[,;&]){verbs.ADVERBS}\s+)"
    rf"(?!(?:they|and|but|or|nor|yet)\b)({verbs.WORD})"
)


def collapse(text: str) -> str:
    text = _WORD.sub(_common_form, _TITLE.sub("Mx", text))
    subject = _SUBJECT.search(text)
    if subject is None:
        return text
    rest = _CONTRACTION.sub(r"\1're", text[subject.start() :])
    return text[: subject.start()] + _VERB.sub(lambda match: match[1] + verbs.plural(match[2]), rest)


def _common_form(match: re.Match[str]) -> str:
    form = _COMMON_FORM.get(match[0].lower().replace("’", "'"))
    return verbs.spelled_like(match[0], form) if form else match[0]
