"""What is known about a word apart from its sentence."""

import gzip
import unicodedata
from enum import Enum, auto
from functools import cache, lru_cache

from engine.language.names import DATA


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
    man men woman women girl boy lady mom mum mama momma mommy dad papa daddy boomer millennial zoomer"""
)
INSULTS = word_set(
    """arse arsehole ass asshole bastard bimbo bitch bollocks chink clown cock coon crap cretin cunt dickhead
    dimwit diva douche dumb dumbass dummy dyke fag faggot feminazi fool fuck fucker gook ho hoe homo idiot
    imbecile incel jackass jerk loser moron motherfucker nazi negro nigga nigger paki prick psycho pussy
    retard shit simp skank slut stupid thot tosser tranny twat wanker weirdo whore"""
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
    what when who why with yes you your"""
)
TITLES = word_set("mr mrs ms mx miss dr prof professor")
CHAT_WORDS = word_set(
    """aha ahh alot arent asap aww bae bro bruh btw bye cant coo couldnt cus cuz dat dem didnt doesnt dont
    dunno fav fyi gimme gonna gotta haha hahaha hallo hasnt hav havent hehe hello hes hey hi hiya hmm hola idk
    im ima imo isnt ive kinda lmao lol luv meh nah naw nope okay omg pls plz shes sorry sup tbh tha thats
    theyre tho thx ugh umm wanna wasnt wat whats wont wtf wow yay yea yeah yep yess youre yup ai ceo cfo cto
    hr kpi qa ui ux uk usa ok ya"""
)
THINGS = word_set(
    """monday tuesday wednesday thursday friday saturday sunday january february march july september october
    november december agile amazon android asana azure confluence django docker excel facebook figma github
    gitlab gmail google instagram java javascript jira kafka kanban kubernetes linkedin linux microsoft
    netflix oracle outlook photoshop postgres powerpoint python salesforce scrum shopify slack tableau
    terraform trello twitter uber whatsapp workday youtube zendesk zoom africa america australia brazil
    britain california canada chicago china england europe france germany italy japan korea mexico pakistan
    russia seattle spain texas tokyo toronto"""
)
# Names too, so the sentence decides.
LABEL_NAMES = word_set("christian dick german jesus")
MONTH_NAMES = word_set("april may june august jan mar jun autumn summer winter spring")
PLACE_NAMES = word_set(
    """adelaide alberta asia aspen atlanta austin berlin boston brooklyn cairo carolina charlotte cleveland
    dakota dallas denver dublin florence florida geneva georgia houston india indiana ireland israel jordan
    kenya london madison manila memphis milan montana orlando paris phoenix rome savannah sofia sydney
    victoria vienna virginia washington"""
)

_NEVER = IDENTITY_TERMS | INSULTS | GRAMMAR_WORDS | TITLES | THINGS
_NEVER_PLURAL = IDENTITY_TERMS | INSULTS | THINGS


class Kind(Enum):
    NEVER = auto()
    WORD = auto()  # In the dictionary, and nobody's name.
    MOSTLY_WORD = auto()  # In the dictionary, and a surname or a rare first name: Price, Patience.
    WORD_NAME = auto()  # A common word and a common first name: Will, Hope.
    COMMON_NAME = auto()
    RARE_NAME = auto()  # A surname or a rare first name, and no word.
    PROPER_NOUN = auto()  # Capitalised in the dictionary, and not a listed name.
    UNLISTED = auto()


@cache
def table(name: str) -> frozenset[str]:
    return word_set(gzip.decompress((DATA / f"{name}.txt.gz").read_bytes()).decode())


@lru_cache(maxsize=100_000)
def fold(word: str) -> str:
    """The spelling that the tables use: lower case, with no accents or apostrophes."""
    return "".join(c for c in unicodedata.normalize("NFKD", word.lower()) if c.isalnum() or c in "-_")


@lru_cache(maxsize=100_000)
def kind_of(key: str) -> Kind:
    if key in _NEVER:
        return Kind.NEVER
    if key in table("common_given_names"):
        return Kind.WORD_NAME if key in table("common_words") or key in CHAT_WORDS else Kind.COMMON_NAME
    if key in CHAT_WORDS or key.removesuffix("s") in _NEVER_PLURAL:
        return Kind.NEVER
    listed = key in table("given_names") or key in table("surnames")
    if key in table("common_words") or key in table("rare_words"):
        return Kind.MOSTLY_WORD if listed else Kind.WORD
    if listed:
        return Kind.RARE_NAME
    return Kind.PROPER_NOUN if key in table("proper_nouns") else Kind.UNLISTED
