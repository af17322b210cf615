"""Whether "her" is "him" or "his", and whether "his" is "her" or "hers"."""

from engine.language import verbs
from engine.language.verb_lists import ANY_VERB, MODALS, VERBS, words
from engine.language.words import (
    DETERMINERS,
    FUNCTION_WORDS,
    JOINERS,
    OBJECTS,
    OPENS_OBJECT,
    PREPOSITIONS,
    Word,
    Words,
)

_NEVER_OWNED = (FUNCTION_WORDS | MODALS | {*verbs.PLURALS, *verbs.SINGULARS}) | words(
    """again ago ahead alone already also altogether always anymore anyway anywhere apart aside away be been
    being both earlier either enough ever everywhere forever forward had here however instead just myself
    neither never not now often ourselves please sometimes somewhere soon there today together tomorrow
    tonight too twice yesterday lol others none"""
)
_DAYS = words("monday tuesday wednesday thursday friday saturday sunday")
_TIMES = (
    words("day week month year time morning afternoon evening night quarter shift summer weekend") | _DAYS
)
# After a verb these say how or when, unless a noun follows: "met her first", "her first sale".
_ADVERBS_TOO = words(
    "all back best better early far fast first hard home last late later least less long more most much next "
    "once only right so straight very well wrong"
)
_GIVING = words(
    """afford allow allowed assign assigned award awarded bought bring brought buy cause caused cost denied
    deny earn earned gave give given giving grant granted hand handed lend lent offer offered offering owe
    owed paid pay promise promised save saved send sending sent show showed shown spare take taken
    taught teach teaching tell telling told took wish wished won ask asked asking get got"""
)
_ALWAYS_GIVING = words(
    "gave give given giving offer offered offering owe owed wish wished cost grant granted"
)
_GIFTS = words(
    """access advice ages anything attention authority chances clarity compliments confidence control credit
    days directions extra feedback flowers freedom grief guidance help hours instructions kudos leave lots
    luck minutes money months opportunities overtime permission plenty praise problems questions recognition
    respect responsibility room space stories support tasks things time trouble weeks years"""
)
_ONES_OWN = words(
    """all approval best blessing consent input name notice opinion opinions presentation reasons resignation
    speech talk thoughts update view views word"""
)
_QUANTITIES = words(
    "one two three four five six ten twenty several many extra additional enough more less fewer much half"
)
_CAUSING = words(
    "let letting make made making help helped helping see saw seen seeing hear heard hearing watch watched "
    "watching have had notice noticed catch caught"
)
_JUDGING = words(
    """appoint appointed call called calling consider considered deem deemed drive drove elect elected find
    found get got keep keeping kept label labeled labelled leave left made make making name named prove
    proved rate rated think thought want wanted"""
)
_ROLES = words(
    "boss captain chair chief director head lead leader manager names partner president supervisor honey "
    "sweetie"
)
_APPOINTING = words("appoint appointed elect elected made make making name named")
_PERCEIVING = words(
    "see saw seen seeing hear heard hearing watch watched watching notice noticed catch caught"
)
_LETTING = words("let letting help helped helping")
_BARE = words("be do have feel seem look sound appear")


def his_owns(sentence: Words, index: int) -> bool:
    """Whether a noun follows this "his"."""
    if not _may_own(sentence, index):
        # A text that was cut short: "we met at his…"
        cut = sentence.at(index + 1).lower in ("…", "...")
        return cut and sentence.at(index - 1).lower in PREPOSITIONS - {"of", "like", "as"}
    after = sentence.at(index + 1)
    if after.is_adverb:
        return sentence.at(sentence.past_adverbs(index + 1)).is_content or after.can_be("noun")
    if after.lower in ("last", "next") and sentence.at(index + 2).lower in _TIMES:
        return sentence.at(index - 1).lower != "than"
    return not _is_predicate(sentence, index + 1)


def her_owns(sentence: Words, index: int) -> tuple[bool, bool]:
    """Whether this "her" is a possessive, and whether surely."""
    if not _may_own(sentence, index):
        return False, True
    before, after = sentence.at(index - 1), sentence.at(index + 1)
    verb = verbs.plural(before.lower)
    if after.lower in "#*" and verb in _GIVING | _JUDGING and not sentence.at(index + 3).is_content:
        return False, False
    if after.lower == "own" or not after.is_word or after.lower in _NEVER_OWNED:
        return True, True
    if not before.is_word or before.lower in FUNCTION_WORDS - PREPOSITIONS - JOINERS:
        return True, True
    end = _phrase_end(sentence, index + 1)
    if before.lower in JOINERS and sentence.at(index - 2).lower == "," and end > index + 2:
        # A new clause opens: "…, and her bubbly nature wears".
        return True, True
    head, beyond = sentence.at(end - 1), sentence.at(end)
    tagged = sentence[index].tag == "PRP$"
    # In "she made her case", an object would have been "herself".
    hers = sentence.at(sentence.past_adverbs(index - 2, -1)).lower in ("she", "'s")
    if after.lower in _ADVERBS_TOO or after.is_adverb:
        owns = _owns_adverb(sentence, index, end, hers)
        if owns is not None:
            return owns, True
    if after.lower in ("round", "past") and sentence.at(index + 2).lower in DETERMINERS:
        return False, True
    if after.lower in _DAYS and before.lower not in PREPOSITIONS and not _is_noun(sentence.at(index + 2)):
        return hers, True
    second = sentence.at(index + 2)
    if second.lower in ("to", "by", "after", "and") and sentence.at(index + 3).lower in (
        after.lower,
        "night",
    ):
        # "Day to day", unless a noun follows that.
        return _is_noun(sentence.at(index + 4)), True
    if verb in _JUDGING and not hers and _is_complement(after, second):
        return False, True
    if verb in _CAUSING and not hers:
        acts = after.lower in VERBS | _BARE or (after.lower.endswith("ing") and verb in _PERCEIVING)
        if after.lower in ANY_VERB or (after.can_be("verb") and verbs.plural(after.lower) == after.lower):
            has_object = second.lower in DETERMINERS | OBJECTS and verb in _PERCEIVING | _LETTING
            acts = acts or not after.can_be("noun") or (has_object and second.lower not in ("this", "every"))
            if not acts and verb in _LETTING and second.lower not in VERBS | _BARE:
                acts = after.lower in ANY_VERB or (verb.startswith("let") and second.lower not in ANY_VERB)
            if not acts and after.lower in ANY_VERB and second.tag not in ("VB", "JJ", "JJR"):
                return tagged and (second.lower not in PREPOSITIONS or second.lower in ("on", "for")), False
        if acts:
            return False, True
    if _is_predicate(sentence, index + 1):
        return False, True
    if verb in _JUDGING and not hers:
        describes = head.tag[:2] in ("JJ", "VB", "RB") or (head.may_be == {"adj"})
        if end == index + 2 and (describes or (head.can_be("adj") and not tagged)):
            return False, True
        if (
            end > index + 2
            and describes
            and not any(w.tag[:2] == "NN" or not w.may_be for w in sentence[index + 1 : end])
        ):
            return False, True
        complete = beyond.lower not in OPENS_OBJECT and (not beyond.is_content or beyond.lower == "last")
        if complete and head.lower in _ROLES and verb in _APPOINTING:
            return False, False
    if verb in _GIVING and not hers:
        if beyond.lower in DETERMINERS - {"this", "every", "each"} or head.lower in _ONES_OWN:
            return True, True
        if end - index > 3 and after.tag == "NN" and after.lower not in _GIFTS and verb in _ALWAYS_GIVING:
            return True, False
        if after.lower in _QUANTITIES or (after.lower.isdigit() and len(after.lower) < 4):
            return False, True
        if head.lower in _GIFTS and (verb not in words("take taken took get got") or head.lower[-1] == "s"):
            return False, verb in _ALWAYS_GIVING
        if verb in _ALWAYS_GIVING or verb in ("teach", "taught"):
            return beyond.lower == "to" or head.lower in _ROLES | {"team"}, False
        return True, tagged
    if head.lower in _TIMES and after.lower in _QUANTITIES and before.lower not in PREPOSITIONS:
        return hers, False
    return True, tagged


def _may_own(sentence: Words, index: int) -> bool:
    word, after, second = sentence[index], sentence.at(index + 1), sentence.at(index + 2)
    if not after.is_word:
        opens = after.lower in "\"“'‘($£€#*[" and after.start > word.end and second.start == after.end
        return bool(after.lower) and opens and (after.lower != "(" or word.tag == "PRP$")
    if after.lower == "every":
        return second.lower not in _TIMES | {"single", "other", "chance", "opportunity"}
    if after.lower in ("will", "might", "being", "then", "inside", "outside"):
        if after.lower in ("will", "might"):
            return (not second.is_content and not second.is_adverb) or second.lower in verbs.PLURALS
        if after.lower == "being":
            return word.lower == "his" or not sentence.at(index - 1).is_word
        return after.lower in ("then", "inside", "outside") and second.tag in ("NN", "NNS")
    if after.lower in ("often", "already", "always", "ever", "now", "sometimes", "never", "too"):
        return second.tag in ("JJ", "VBN", "VBG") and sentence.at(index + 3).tag[:2] == "NN"
    return after.lower not in _NEVER_OWNED or (after.text in ("IT", "US", "A") and second.text.islower())


def _phrase_end(sentence: Words, start: int) -> int:
    """Just past the words that could make a noun phrase from `start`."""
    end = start + 1
    while end < start + 6:
        word = sentence.at(end)
        timed = word.lower in ("last", "next") and sentence.at(end + 1).lower in _TIMES
        if word.lower == "#" and sentence.at(end + 1).start == word.end and sentence[end - 1].tag == "VBN":
            end += 2
            continue
        if not word.is_word or word.lower in _NEVER_OWNED or timed:
            break
        if word.is_adverb and not sentence.at(end - 1).is_adverb:
            break
        end += 1
    return end


def _owns_adverb(sentence: Words, index: int, end: int, hers: bool) -> bool | None:
    """Settle "called her back" and "her very first sale". None leaves it to the verb."""
    before, after, head = sentence.at(index - 1), sentence[index + 1], sentence[end - 1]
    verb = verbs.plural(before.lower)
    if after.lower in ("last", "next", "all") and sentence.at(index + 2).lower in _TIMES:
        return before.lower in words("on in during of since is was") or (hers and after.lower != "all")
    if hers and after.lower in ("back", "best", "all"):
        return True
    if _is_noun(head) and head is not after:
        if after.lower in ("more", "less", "much", "so") and head is sentence.at(index + 2):
            return False
        return None if verb in _GIVING else True
    if head.lower in ("best", "all", "back", "home", "first", "last", "right"):
        mine = words("do did done doing try tried trying at on in behind of hurt is was")
        return hers or verb in mine or (head.lower == "all" and verb in ("give", "gave", "given"))
    return False


def _is_complement(word: Word, after: Word) -> bool:
    """As in "consider her part of the team" and "left her feeling ignored"."""
    feels = word.lower in ("feeling", "looking", "wondering", "waiting", "wanting")
    return feels or (word.lower, after.lower) == ("part", "of")


def _is_noun(word: Word) -> bool:
    return word.tag.startswith("NN") and word.lower not in _ADVERBS_TOO and not word.is_adverb


def _is_predicate(sentence: Words, index: int) -> bool:
    """Whether this is the next verb, and no noun: "those who know her say so", "his came first"."""
    word, after = sentence.at(index), sentence.at(index + 1)
    if word.lower.endswith("ing") or word.may_be is None or "-" in word.lower:
        return False
    if verbs.is_participle(word.lower) and not word.can_be("noun"):
        return not (after.is_content and after.tag[:2] in ("NN", "JJ")) and after.lower not in ("and", ",")
    if word.may_be == {"verb"}:
        return True
    stem = verbs.plural(word.lower)
    takes_object = after.lower in DETERMINERS - {"this", "every", "each"} or after.lower in OBJECTS
    earlier = {sentence.at(index - back).lower for back in range(3, 6)}
    # "Working with her" and "those who know her" still lack their verb.
    waits = bool(earlier & {"who", "whoever"}) or (
        sentence.at(index - 3).lower.endswith("ing") and sentence.stops(index - 4)
    )
    if waits and stem in ANY_VERB and (takes_object or (stem in VERBS and not after.is_content)):
        return True
    return word.tag in ("VBZ", "VBD", "VBP") and sentence[index - 1].tag != "PRP$" and stem in VERBS
