"""English subject-verb agreement from spelling alone, with no parse."""

import re
from functools import lru_cache

from engine.language.verb_lists import ACTIVE_ALONE, NAMING, PARTICIPLES, words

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
    (?!(?:re|ap|sup|com|im|multi)ply\b|(?:rely|bully|rally|tally|fly|ally|family|assembly)\b)[a-z]+ly
    |always|never|often|sometimes|seldom|also|still|just|already|even|ever|almost|now|then|too|alone|again
    |once|first|soon|long|not|perhaps|maybe|thus|therefore|however|nevertheless|nonetheless|instead|rather
    |either|neither|both|so|very|quite|somehow|somewhat|otherwise|afterwards|nowadays|oftentimes|later|well
    |no\ longer|at\ times|at\ least|of\ course|in\ fact|kind\ of|sort\ of|kinda|pretty\ much|more|most
    |himself|herself|themselves|themself|twice|less|far|much|maybe|anyway|meanwhile|likewise|indeed|regardless
"""
# Possessive, or backtracking would take "always" for the verb.
ADVERBS = rf"(?ix:(?:\s+(?:{_ADVERB})(?![\w'’-])|,\s*(?:{_ADVERB}|though),){{0,4}}+)"
_ONE_ADVERB = re.compile(_ADVERB, re.VERBOSE)

_NOT_VERBS = words(
    """afterwards alias always as besides bias canvas hers his its nowadays oftentimes ours perhaps plus
    sometimes theirs themselves this thus towards us whereas yes yours"""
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
    "canoes": "canoe",
    "shoes": "shoe",
    "toes": "toe",
    "buses": "bus",
    "skis": "ski",
    "taxis": "taxi",
}
# Participles that describe a person even before "it", "so" or a noun: "she's convinced it works".
_STATES = words(
    """allowed amazed annoyed ashamed concerned convinced delighted disappointed excited frustrated pleased
    relieved satisfied scared shocked surprised worried"""
)
_NO_OBJECT = re.compile(
    rf"""(?ix){ADVERBS}(?:\s*(?:[^\w\s<$£€"“]|\Z)|\s+(?:about|across|after|against|among|and|around|as|at|because
    |before|but|by|down|during|enough|for|from|here|if|in|into|of|off|on|or|out|over|right|since|than|there
    |through|to|today|under|until|up|when|while|with|within|without|yet|these\ days)\b(?!-))"""
)
_PARTICLE_AND_OBJECT = re.compile(r"(?i)\s+(?:up|out|off|down)\s+(?:an?|the|his|her|their|our|my|some|<P)")
_PASSIVE_BEFORE = {
    "done": "with",
    "finished": "with",
    "asked": "to",
    "called": "in|upon",
    "taken": "for|with",
}
_DEGREE = re.compile(r"(?i)\b(?:very|so|too|quite|well|highly|widely|easily|rather|more|most|less)\s+\Z")
_SO_FAR = re.compile(r"(?i)\b(?:never|ever|already|just|recently)\b")
_NEXT_WORD = re.compile(rf"({ADVERBS}\s+)({WORD})")


@lru_cache(maxsize=50_000)
def is_adverb(word: str) -> bool:
    return bool(_ONE_ADVERB.fullmatch(word))


@lru_cache(maxsize=50_000)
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
    """The form of a verb that goes with "she", given the one that goes with "they"."""
    word = verb.lower().replace("’", "'")
    if word in SINGULARS:
        return spelled_like(verb, SINGULARS[word])
    if re.search(r"[^aeiou]y\Z", word):
        return spelled_like(verb, word[:-1] + "ies")
    return spelled_like(verb, word + ("es" if word.endswith(("s", "sh", "ch", "x", "z", "o")) else "s"))


def is_participle(word: str) -> bool:
    return word in PARTICIPLES or word in ACTIVE_ALONE or (word.endswith("ed") and not word.endswith("eed"))


def contracts_has(rest: str) -> bool:
    """Whether the 's of "she's" stands for "has", judged from the text that follows it."""
    match = _NEXT_WORD.match(rest)
    if not match:
        return False
    word, after = match[2].lower(), rest[match.end() :]
    if not is_participle(word) or word in NAMING or word in _STATES or _DEGREE.search(match[1]):
        return False
    if word == "been" or not _NO_OBJECT.match(after):
        return "-" not in word or word.startswith(("co-", "re-", "double-"))
    if re.match(r"(?i)\s+(?:by(?! \d)|seriously|aback)\b", after):
        return False
    if word in _PASSIVE_BEFORE and re.match(rf"(?i)\s+(?:{_PASSIVE_BEFORE[word]})\b", after):
        return bool(_SO_FAR.search(match[1])) and word == "asked"
    return (
        word in ACTIVE_ALONE
        or bool(_PARTICLE_AND_OBJECT.match(after))
        or (word == "done" and bool(re.match(r"(?i)\s+(?:\w+ly|well|so|very|more)\b", after)))
        or (word in ("led", "written", "paid") and bool(_SO_FAR.search(match[1])))
    )


def spelled_like(model: str, word: str) -> str:
    if "’" in model:
        word = word.replace("'", "’")
    if model.isupper():
        return word.upper()
    return word.capitalize() if model[:1].isupper() else word
