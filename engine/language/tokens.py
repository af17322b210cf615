"""Split a text into the tokens that the masker judges, each with its place in the text."""

import re
from dataclasses import dataclass

from engine.language import lexicon

_LETTERS = r"[^\W_](?:[^\W_]|[\u0300-\u036f\u00ad])*+"
_CLITIC = r"(?i:s|d|ll|ve|re|m)\b"
_TOKEN = re.compile(
    r"<P[A-Z_]+>|https?://\S+|(?<!\w)@\w+(?:[.-]\w+)*"
    r"|[A-Z](?:\.[A-Z]|\. [A-Z](?=\.)){1,2}(?!\w|['’][A-Z])"
    rf"|{_LETTERS}(?:['’](?!{_CLITIC}){_LETTERS})*|['’]{_CLITIC}|\n|\S"
)
# Longer than any name, and a bound on what the caches hold.
LONGEST_WORD = 40


@dataclass(slots=True)
class Token:
    text: str
    start: int
    end: int
    key: str
    is_name: bool = False
    is_kept: bool = False

    @property
    def is_capitalised(self) -> bool:
        return self.text[0].isupper() and not self.text.isupper()

    @property
    def is_initial(self) -> bool:
        """As "J" is, and "J.R" and "J. R"."""
        return self.text.isupper() and self.text[1:2] in ("", ".")

    @property
    def is_word(self) -> bool:
        return len(self.key) > 1 and self.text[0].isalpha() and self.key.isalpha()


def tokenise(text: str) -> list[Token]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        word = match[0][:LONGEST_WORD]
        # "Dr. Okoye" and "Dr Okoye" should read alike.
        if word != "." or not tokens or tokens[-1].key not in lexicon.SHORT_TITLES:
            tokens.append(Token(word, match.start(), match.end(), lexicon.fold(word)))
    return tokens
