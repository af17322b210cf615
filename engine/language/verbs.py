"""English subject-verb agreement from spelling alone, with no parse."""

import re

from engine.language.lexicon import word_set

PLURALS = {
    "is": "are",
    "was": "were",
    "has": "have",
    "does": "do",
    "isn't": "aren't",
    "wasn't": "weren't",
    "hasn't": "haven't",
    "doesn't": "don't",
    "isnt": "arent",
    "wasnt": "werent",
    "hasnt": "havent",
    "doesnt": "dont",
}
SINGULARS = {plural: singular for singular, plural in PLURALS.items()}

WORD = r"[^\W\d_]+(?:['’-][^\W\d_]+)*"
# What may stand between a subject and its verb. Some verbs end in -ly too.
_ADVERB = r"""
    (?!(?:re|ap|sup|com|im|multi)ply\b|(?:rely|bully|rally|tally|fly)\b)[a-z]+ly
    |always|never|often|sometimes|seldom|also|still|just|already|even|ever|almost|now|then|too|alone|again
    |once|first|soon|long|not|perhaps|maybe|thus|therefore|however|nevertheless|nonetheless|instead|rather
    |either|neither|both|so|very|quite|somehow|somewhat|otherwise|afterwards|nowadays|oftentimes|later|well
    |no\ longer|at\ times|at\ least|of\ course|in\ fact|kind\ of|sort\ of|kinda|pretty\ much|more|most
    |himself|herself|themselves|<PRON_REFL>
"""
# Possessive, or backtracking would take "always" for the verb.
ADVERBS = rf"(?ix:(?:\s+(?:{_ADVERB})(?![\w'’-])|,\s*(?:{_ADVERB}|though),){{0,4}}+)"

_NOT_VERBS = word_set(
    """as besides bias canvas hers his its ours plus theirs this thus towards us whereas yes yours"""
)
_ODD_STEMS = {
    "aches": "ache",
    "caches": "cache",
    "biases": "bias",
    "focuses": "focus",
    "refocuses": "refocus",
    "quizzes": "quiz",
    "unties": "untie",
    "belies": "belie",
    "underlies": "underlie",
    "tiptoes": "tiptoe",
}
_PARTICIPLES = word_set(
    """become been begun bought broken brought built caught chosen come cut dealt done drawn driven fallen
    felt forgotten found given gone got gotten grown had heard held hit kept known learnt led left let
    lost made met overseen paid put read risen run said seen sent set shown sold spent spoken stood struck
    taken taught thought told understood won written"""
)
# Participles that describe a person unless an object follows: "she's organised", "she's organised it".
_STATES = word_set(
    """accomplished aged allowed annoyed ashamed biased bored broken committed composed conceited
    concerned confused convinced dedicated depressed detached determined devoted disabled disciplined
    distracted divorced done driven educated embarrassed engaged excited exhausted expected experienced
    focused frustrated gifted gone guarded inclined interested intimidated invested involved irritated
    known liked limited lost loved married motivated needed obsessed offended opinionated organised
    organized pleased poised polished prejudiced prepared qualified relaxed required reserved respected
    satisfied scared scattered seasoned skilled stressed suited supposed surprised talented tired trusted
    used valued worried"""
)
_OBJECT = re.compile(
    r"\s+(?:(?:a|an|the|his|her|their|our|my|your|its|it|us|me|him|them|some|several|many|two|three"
    r"|everything|nothing|so much)\b|\d|<P)",
    re.IGNORECASE,
)
_NEXT_WORD = re.compile(rf"{ADVERBS}\s+({WORD})")


def plural(verb: str) -> str:
    """The form that goes with "they". A word that is no third person singular comes back as it is."""
    word = verb.lower().replace("’", "'")
    if found := PLURALS.get(word) or _ODD_STEMS.get(word):
        return spelled_like(verb, found)
    if (
        len(word) < 4
        or not word.endswith("s")
        or word.endswith(("ss", "us", "is", "'s"))
        or word in _NOT_VERBS
    ):
        return verb
    if word.endswith("ies") and len(word) > 4:
        return verb[:-3] + ("Y" if verb.isupper() else "y")
    if word.endswith(("sses", "shes", "ches", "xes", "zzes", "oes")):
        return verb[:-2]
    return verb[:-1]


def singular(verb: str) -> str:
    """An auxiliary's form for "she". Other verbs stay: spelling cannot tell "they put" from its past."""
    found = SINGULARS.get(verb.lower().replace("’", "'"))
    return spelled_like(verb, found) if found else verb


def contracts_has(rest: str) -> bool:
    """Whether the 's of "she's" stands for "has", judged from the text that follows it."""
    match = _NEXT_WORD.match(rest)
    if not match:
        return False
    word, after = match[1].lower(), rest[match.end() :]
    if "-" in word or not (word in _PARTICIPLES or word.endswith("ed")):
        return False
    if _OBJECT.match(after):
        return not word.startswith(("consider", "called"))
    negated = word.endswith("ed") and word.startswith(("un", "dis", "over", "in"))
    is_state = word in _STATES or (negated and word not in ("increased", "introduced", "discussed"))
    return not (is_state or re.match(r"\s+(?:by(?! \d)|as)\b", after))


def spelled_like(model: str, word: str) -> str:
    if "’" in model:
        word = word.replace("'", "’")
    if model.isupper():
        return word.upper()
    return word.capitalize() if model[0].isupper() else word
