"""What is known about a word apart from its sentence."""

import gzip
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from engine.language.names import DATA

WORDS = DATA / "words.txt.gz"


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These are the evidence that a classifier needs, so they are never masked.
IDENTITY_TERMS = word_set(
    """aboriginal african afghan albino american amish anglo arab arabic asian atheist autistic bengali
    bisexual black brazilian british buddhist canadian caribbean catholic caucasian chicana chicano chinese
    cuban deaf desi dominican dutch egyptian english european female filipina filipino french gay goth greek
    gypsy haitian hebrew hindi hindu hispanic indian indigenous iranian iraqi irish islam islamic italian
    jamaican japanese jew jewish korean latin latina latino latinx lesbian male mandarin mexican mormon
    moslem muslim native nigerian nonbinary oriental pakistani persian polish protestant punjabi queer
    russian scottish sikh somali spanish syrian thai trans transgender turkish ukrainian vietnamese white
    allah god hijab ramadan diwali eid hanukkah passover christmas easter quran koran torah sharia shia sunni
    man men woman women girl boy lady mom mum mama momma mommy dad papa daddy boomer millennial zoomer
    jewess maam madam xe xem zir ze hir enby lgbt lgbtq bipoc poc asexual pansexual intersex cis cisgender
    feminist baptist methodist lutheran evangelical hasidic zionist romani inuit navajo maori hawaiian
    samoan hmong tamil gujarati nepali bangladeshi indonesian malaysian taiwanese cantonese tagalog urdu farsi
    swahili kenyan ghanaian ethiopian moroccan lebanese palestinian israeli saudi kurdish armenian romanian
    hungarian swedish portuguese colombian venezuelan peruvian salvadoran guatemalan australian kwanzaa"""
)
INSULTS = word_set(
    """arse arsehole ass asshole bastard bimbo bitch bollocks chink clown cock coon crap cretin cunt dickhead
    dimwit diva douche dumb dumbass dummy dyke fag faggot feminazi fool fuck fucker gook ho hoe homo idiot
    imbecile incel jackass jerk loser moron motherfucker nazi negro nigga nigger paki prick psycho pussy
    retard shit simp skank slut stupid thot tosser tranny twat wanker weirdo whore
    kike spic wetback beaner raghead towelhead sambo darkie jap wop dago gringo honky redneck hillbilly pikey
    squaw shemale sissy poof lesbo spaz tard libtard cuck femoid foid roastie normie hag harpy shrew slag
    bozo doofus dork nitwit halfwit numpty muppet plonker pillock dipshit shithead douchebag scumbag"""
)
STOCK_CHARACTERS = frozenset(
    {
        ("prima", "donna"),
        ("negative", "nancy"),
        ("debbie", "downer"),
        ("chatty", "cathy"),
        ("nervous", "nellie"),
    }
)
GRAMMAR_WORDS = word_set(
    """a am an and any are as at be but by did else for from had has have he her hers him his how i if in is
    it its me my no not of on or our she so than that the their them then there they this to us was we were
    what when who why with yall yes you your"""
)
TITLES = word_set("mr mrs ms mx miss dr prof professor")
SHORT_TITLES = word_set("mr mrs ms mx dr prof sgt lt capt rev st")
CALENDAR = word_set(
    """monday tuesday wednesday thursday friday saturday sunday february march july september october
    november december"""
)
EVIDENCE = frozenset(word + ending for word in IDENTITY_TERMS | INSULTS for ending in ("", "s")) - {"hos"}
NEVER = EVIDENCE | GRAMMAR_WORDS | TITLES | CALENDAR
NAMES_IF_CAPITALISED = word_set("dick ok")
# Names too, so the sentence decides.
FAITHS_AND_PEOPLES = word_set("christian german jain")
STEREOTYPES = word_set("barbie becky chad dick judas karen nancy stacy")
# After a title or a first name, these are surnames.
ALSO_SURNAMES = word_set("white black french english ho islam an to march")

# Unicode does not take these apart into a letter and an accent.
_PLAIN_LETTERS = str.maketrans({"ł": "l", "đ": "d", "ø": "o", "ı": "i", "ß": "ss", "æ": "ae", "ð": "d"})


class Facts(NamedTuple):
    """One row of the word table. A grade is a digit, where 0 means not listed and more means more."""

    given: int = 0  # 1 for 100 bearers, 2 for 1,000, and so on.
    surname: int = 0
    dictionary: int = 0  # From 1, an obscure word, to 4, an everyday one.
    place: int = 0
    frequency: int = 0
    capitalised: int = 0  # How often it is written with a capital.
    person: int = 0  # How near the capitalised word's vector is to people's names.
    lower_person: int = 0
    sense: int = 0  # The nearest of SENSES.
    cluster: int = 0  # Its Brown cluster: words that are used alike share their lowest bits.


SENSES = ("none", "person", "place", "word", "thing")


@cache
def table() -> dict[str, str]:
    cells = gzip.decompress(WORDS.read_bytes()).decode().split()
    return dict(zip(cells[::2], cells[1::2], strict=True))


@lru_cache(maxsize=200_000)
def facts(key: str) -> Facts:
    row = table().get(key)
    return Facts(*map(int, (*row[:9], row[9:]))) if row else Facts()


@lru_cache(maxsize=100_000)
def fold(word: str) -> str:
    """The spelling that the table uses: lower case, with no accents or apostrophes."""
    plain = unicodedata.normalize("NFKD", word).lower().translate(_PLAIN_LETTERS)
    return "".join(c for c in plain if (c.isalnum() or c in "-_") and c not in "ʻʼ")


def is_plain_given_name(word: str) -> bool:
    """Whether `word` is a listed first name, and neither a well-known place or thing nor a common word."""
    key = fold(word)
    known = facts(key)
    named = known.given >= 2 and SENSES[known.sense] in ("none", "person")
    return named and known.dictionary < 3 and known.place < 3 and key not in NEVER
