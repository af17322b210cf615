"""Families: texts that are the same but for their form, and so stay on one side of every split."""

import hashlib
import string
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from engine.errors import BadInput

_ACUTE_ACCENT = "\u00b4"
_ASCII_FORM = bytes(code for code in range(128) if not chr(code).isalnum())


def family_key(text: str) -> str:
    """32 hex digits, equal for texts that differ only in case, spacing, punctuation or Unicode form.

    Accents and emoji count as content. A text that is all punctuation is keyed by that punctuation.
    """
    if text.isascii() and (content := text.lower().encode().translate(None, _ASCII_FORM)):
        return hashlib.blake2b(content, digest_size=16).hexdigest()
    # Typed for an apostrophe, the acute accent would otherwise decompose into an accent on a letter.
    text = text.replace(_ACUTE_ACCENT, "'")
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    content = _content(folded) or "".join(folded.split()).encode(errors="surrogatepass")
    return hashlib.blake2b(content, digest_size=16).hexdigest()


def join_families(keys: Sequence[Sequence[str]]) -> list[str]:
    """Each row's family, named by its smallest key.

    Rows that share a key, directly or through other rows, are one family.
    """
    parents: dict[str, str] = {}

    def root(key: str) -> str:
        while (parent := parents.setdefault(key, key)) != key:
            parents[key] = parents[parent]
            key = parents[key]
        return key

    for number, row in enumerate(keys, start=1):
        if not row:
            raise BadInput(f"Row {number} has no family key. Give every row at least one.")
        roots = {root(key) for key in row}
        parents.update(dict.fromkeys(roots, min(roots)))
    return [root(row[0]) for row in keys]


def _content(text: str) -> bytes:
    return "".join(filter(_is_content, text)).encode()


@lru_cache(maxsize=8192)
def _is_content(character: str) -> bool:
    if character in string.punctuation or "\ufe00" <= character <= "\ufe0f":  # variation selectors
        return False
    category = unicodedata.category(character)
    # Unassigned code points (Cn) stay, so that a new emoji keeps its key when Python learns of it.
    return category[0] in "LMNS" or category in ("Cn", "Co")
