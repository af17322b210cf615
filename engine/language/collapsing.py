"""Make the he, she and they forms of a text one string. The result is for models, and is not grammatical."""

import re

from engine.language import verbs
from engine.language.pronouns import one_of_each_pair
from engine.language.verb_lists import words

# Raise this with any change to what `collapse` returns, in this module or in those that it calls.
VERSION = 2

# "Her" is both "him" and "his", and "his" is both "her" and "hers", so without a parse all must be one word.
_COMMON_FORM = {
    **dict.fromkeys(("he", "she"), "they"),
    **dict.fromkeys(("him", "his", "her", "hers", "their", "theirs"), "them"),
    **dict.fromkeys(("himself", "herself", "themself"), "themselves"),
    **dict.fromkeys(("hes", "shes", "theyre", "theyve"), "they're"),
    **verbs.PLURALS,
}
_WORD = re.compile(r"(?<![^\W_])[A-Za-z]+(?:['’][tT])?(?![^\W_])")
_QUESTION = re.compile(r"(?i)\b(how|what|when|where|who|why)(?:['’](?:s|re|ve)| do)(?= they\b)")
_CONTRACTION = re.compile(r"(?i)\b(they)['’](s|re|ve)\b")
_TITLE = re.compile(
    r"\b(?:(?i:mr|mrs|mx)\b\.?|Ms\b\.?|(?:(?i:ms)\.?|Miss|(?i:mister|sir|madam))(?= <PERSON>))"
)
_SUBJECT = re.compile(r"(?i)\bthey\b")
# A verb that agrees with a pronoun follows it closely, or follows what joins it to an earlier verb.
_LEADS = words("they and but or nor yet then so plus who")
_ASIDES = words("all no kind sort pretty than at as by for in of on longer times least course fact turn rule")
_PAUSES = ",;&()/-\u2013—…*]"
_TOKEN = re.compile(rf"{verbs.WORD}|\.\.+|[^\w\s<>]")


def collapse(text: str) -> str:
    text = _WORD.sub(_common_form, _TITLE.sub("Mx", one_of_each_pair(text)))
    if not _SUBJECT.search(text):
        return text
    text = _CONTRACTION.sub(_are, _QUESTION.sub(_are, text))
    begun = leads = False
    last = ""

    def base_form(match: re.Match[str]) -> str:
        nonlocal begun, leads, last
        word = match[0].lower()
        begun = begun or word[:4] == "they"
        could_agree = begun and leads
        leads = (
            word in _LEADS
            or word[0] in _PAUSES
            or word[:2] == ".."
            or (leads and (word in _ASIDES or (last, word) == ("as", "a") or verbs.is_adverb(word)))
        )
        last = word
        return verbs.plural(match[0]) if could_agree else match[0]

    return _TOKEN.sub(base_form, text)


def _are(match: re.Match[str]) -> str:
    return match[1] + ("'RE" if match[0].isupper() else "'re")


def _common_form(match: re.Match[str]) -> str:
    form = _COMMON_FORM.get(match[0].lower().replace("’", "'"))
    return verbs.spelled_like(match[0], form) if form else match[0]
