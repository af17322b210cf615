"""Generated sentences for the masker to learn from, with the names in them marked."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from random import Random
from string import ascii_uppercase

from engine.language import lexicon, templates, things
from engine.language.building import grammar, slips
from engine.language.lexicon import SENSES, Facts
from engine.language.tokens import Token, tokenise

OPEN, CLOSE = "\x01", "\x02"
_NAME = re.compile(f"{OPEN}(.*?){CLOSE}")
_LOWER_WORD = re.compile(rf"{OPEN}.*?{CLOSE}|(?<![\w'])[a-z]{{3,}}(?![\w'])")
_ACCENTS = {"a": "á", "e": "é", "i": "í", "o": "ö", "u": "ü", "n": "ñ", "c": "ç"}
_LETTERS = "AABCDEFGHJJKLMNOPRSTVWYZ"
# What stands in for a pronoun, to put a name where the sentence had none.
_NAMED = {"<PRON_SUBJ>": "<PERSON>", "<PRON_OBJ>": "<PERSON>", "<PRON_POSS>": "<PERSON>'s"}
_parse = cache(templates.parse)


class Writer:
    def __init__(self, seed: int) -> None:
        self.chance = Random(seed)
        rows = {
            key: lexicon.facts(key) for key in lexicon.table() if len(key) > 1 and key not in lexicon.NEVER
        }

        def pool(weight: Callable[[Facts], float]) -> list[str]:
            return [key for key, known in rows.items() for _ in range(int(weight(known)))]

        def sense(known: Facts) -> str:
            return SENSES[known.sense]

        def is_word(known: Facts) -> bool:
            return known.dictionary > 1

        self.given = pool(lambda k: (0, k.dictionary < 2, 8, 20, 50)[k.given])
        self.surnames = pool(
            lambda k: (0, k.dictionary < 2, 5 if k.dictionary < 3 else 2, 30, 150)[k.surname]
        )
        self.word_names = pool(lambda k: is_word(k) * ((0, 0, 4, 6, 8)[k.given] + (0, 0, 0, 1, 4)[k.surname]))
        self.word_surnames = pool(lambda k: is_word(k) * (k.frequency < 7) * (0, 0, 1, 3, 6)[k.surname])
        self.place_names = pool(
            lambda k: (k.given > 1 and sense(k) in ("place", "thing")) * (k.given - 1) ** 2
        )
        self.rare = pool(lambda k: (k.given == 1 or k.surname == 1) and not k.dictionary)
        self.foreign = pool(lambda k: not (k.given or k.surname or k.dictionary or k.place) and k.person > 6)
        self.places = pool(
            lambda k: (k.place and sense(k) == "place" and k.given < 2) * (k.place + k.frequency // 2) ** 2
        )
        self.named_places = pool(
            lambda k: (k.given > 1 and k.place > 1 and k.person < 7) * k.place * k.frequency
        )
        self.things = pool(
            lambda k: (sense(k) == "thing" and not k.given and k.capitalised > 3) * k.frequency
        )
        self.words = pool(
            lambda k: (k.dictionary > 0 and k.given < 2 and k.capitalised < 5) * (1 + k.frequency**2)
        )
        self.jargon = pool(
            lambda k: (
                (not k.dictionary and k.given < 2 and k.lower_person < 6 and 0 < k.capitalised < 5)
                * k.frequency
            )
        )
        # The frames use these as tools, months and verbs, so they must be seen as people too.
        fillers = grammar.words_of("tool", "brand", "code", "city", "verb", "virtue", "adjective", "namenoun")
        fillers += ["Karen", "Nancy", "Chad", "Dick"]
        self.twins = [word for word in fillers if lexicon.facts(word.lower()).given > 1]
        self.twins += [word for word in fillers if lexicon.facts(word.lower()).surname > 2]
        self.twins = [word for word in self.twins if word.lower() not in lexicon.NEVER]
        self.namesakes = {
            f"<{kind}>": [word for word in entries if word.isalpha() and not things.is_only_a_thing(word)]
            for kind, entries in things.by_kind().items()
        }
        self.name_words = pool(
            lambda k: is_word(k) * (k.capitalised < 5) * min(3, k.given + k.surname) * k.frequency
        )
        self.plurals = [word for word in self.words if word.endswith("s") and word[:-1] in rows]
        self.verbed = [word for word in self.words if word.endswith("ed")]
        self.verbs = [word for word in self.plurals if word[:-1].removesuffix("e") + "ed" in rows]
        self.alike = defaultdict(list)
        for key in self.words:
            self.alike[rows[key].cluster].append(key)
        del self.alike[0]

    def sentence(self) -> tuple[str, list[Token]]:
        """A text, and its tokens with `is_name` set."""
        count = self.chance.choice((1, 1, 1, 2))
        marked = slips.recased(self.chance, " ".join(self._one() for _ in range(count)))
        named: set[int] = set()
        for number, match in enumerate(_NAME.finditer(marked)):
            named.update(range(match.start() - 2 * number, match.end() - 2 * number - 2))
        text = _NAME.sub(r"\1", marked)
        tokens = tokenise(text)
        for token in tokens:
            token.is_name = token.start in named
        return text, tokens

    def _one(self) -> str:
        if self.chance.random() < 0.2:
            text = self._prose()
        else:
            text = grammar.expand(self.chance.choice(grammar.frames()), self.chance, self._draw)
        # Real text strays from any frame, and the word itself must then decide.
        vary = self._garble if self.chance.random() < 0.08 else self._vary
        text = _LOWER_WORD.sub(vary, re.sub(" +", " ", text).strip())
        text = re.sub(r"(?:^|(?<=[a-z][.!?] ))[a-z]", lambda match: match[0].upper(), text)
        return text.removesuffix(".") if self.chance.random() < 0.15 else text

    def _prose(self) -> str:
        text = self.chance.choice(grammar.prose())
        pronoun = self.chance.choice(list(_NAMED))
        gender = self.chance.choice(("male", "female", "neutral"))
        if gender != "neutral":
            text = text.replace(pronoun, _NAMED[pronoun], 1)
        return _parse(text).render(OPEN + self._person() + CLOSE, gender)

    def _vary(self, match: re.Match[str]) -> str:
        """Now and then a word that is used alike, a typing slip, or a capital for emphasis."""
        word, roll = match[0], self.chance.random()
        if word[0] == OPEN or roll > 0.13 or word in lexicon.GRAMMAR_WORDS:
            return word
        if roll < 0.022 and len(word) > 4:
            return slips.mistyped(self.chance, word)
        if roll < 0.035:
            return word.upper() if roll < 0.026 else word.capitalize()
        return self.chance.choice(self.alike.get(lexicon.facts(word).cluster, [word]))

    def _garble(self, match: re.Match[str]) -> str:
        return (
            match[0] if match[0][0] == OPEN or self.chance.random() < 0.5 else self.chance.choice(self.words)
        )

    def _draw(self, slot: str) -> str | None:
        pick, roll = self.chance.choice, self.chance.random()
        match slot:
            case "{X}":
                return OPEN + self._person() + CLOSE
            case "{W}":
                pools = (self.word_names, self.twins, self.word_surnames, grammar.words_of("twin"))
                return OPEN + pick(self.chance.choices(pools, (3, 3, 2.5, 1))[0]).capitalize() + CLOSE
            case "{T}":
                return OPEN + (self._surname() if roll < 0.8 else self._person()) + CLOSE
            case "<place>":
                if roll > 0.5:
                    return pick(self.namesakes["<city>"] if roll > 0.62 else things.by_kind()["city"])
                return pick(self.named_places if roll < 0.14 else self.places).capitalize()
            case "<tool>" | "<brand>" if roll > 0.68:
                return pick(self.namesakes[slot])
            case "<tool>" | "<brand>" if roll < 0.25:
                return (pick(self.things) if roll < 0.19 else self._coined()).capitalize()
            case "<code>" if roll < 0.4:
                return pick(self.surnames if roll < 0.25 else self.given).capitalize()
            case "<acronym>" if roll < 0.4:
                return "".join(self.chance.choices(ascii_uppercase, k=pick((3, 3, 4))))
            case "<nameword>":
                return pick(self.name_words)
            case "<word>":
                return pick(self.words if roll < 0.75 else self.jargon)
            case "<verbs>" | "<verbed>" | "<plural>" | "<jargon>":
                return pick(
                    {"<verbs>": self.verbs, "<verbed>": self.verbed, "<plural>": self.plurals}.get(
                        slot, self.jargon
                    )
                )
            case "<slur>":
                return (
                    slips.mistyped(self.chance, pick(sorted(lexicon.INSULTS)))
                    if roll < 0.7
                    else pick(self.jargon)
                )
            case "<Word>":
                return pick(self.words if roll < 0.88 else self.name_words).capitalize()
            case "<noun>" if roll < 0.04:
                return pick(self.jargon) if roll < 0.03 else self._coined()
        return None

    def _coined(self) -> str:
        word = self.chance.choice(self.words)[:6]
        return word + self.chance.choice(
            ("ly", "ify", "hub", "base", "ware", "io", "flow", "desk", "ex", "r", "s")
        )

    def _invented(self) -> str:
        first, second = (self.chance.choice(pool) for pool in (self.given, self.rare))
        return first[: self.chance.randint(3, 6)] + second[-self.chance.randint(3, 5) :]

    def _first(self) -> str:
        pools: tuple[list[str], ...] = (
            self.given,
            self.word_names,
            self.twins,
            self.place_names,
            self.foreign,
            [self._invented()],
        )
        pools += (grammar.words_of("twin"),)
        name = self.chance.choice(self.chance.choices(pools, (52, 15, 11, 3, 3, 10, 6))[0]).capitalize()
        roll = self.chance.random()
        if roll < 0.02:
            return self.chance.choice(("D'", "De'", "La'", "Ja’", "De", "La", "Mc", "O'")) + name
        if roll < 0.04:
            return re.sub("(?<=.)[aeiounc]", lambda match: _ACCENTS[match[0]], name, count=1)
        return name

    def _surname(self) -> str:
        roll = self.chance.random()
        if roll > 0.88:
            return self._first()
        return self.chance.choice(self.surnames if roll < 0.76 else self.word_surnames).capitalize()

    def _person(self) -> str:
        forms = {
            "F": 58,
            "S": 17,
            "F S": 15,
            "F-F": 1,
            "F S-S": 1,
            "S-S": 1,
            "I. S": 3.5,
            "I.I. S": 1.2,
            "I. I. S": 0.4,
            "I S": 1,
            "II S": 0.4,
        }
        forms |= {
            "F I.": 1.5,
            "F I": 0.5,
            "F I. S": 1,
            "S, F": 0.5,
            "IJ": 0.6,
            "II": 0.6,
            "I.I.": 1.2,
            "S, I.": 0.3,
            'F "F" S': 0.5,
            "F F S": 0.5,
            "U": 0.7,
        }
        forms |= {"U V": 0.7}
        parts = {
            "F": self._first,
            "S": self._surname,
            "I": lambda: self.chance.choice(_LETTERS),
            "V": lambda: self._surname().upper(),
            "U": lambda: self.chance.choice(self.given).upper(),
        }
        form = self.chance.choices(list(forms), list(forms.values()))[0]
        return "".join(parts[part]() if part in parts else part for part in form)
