"""Splitting a text into sentences by rule, in time that grows with its length."""

import re
from collections.abc import Iterator

# A longer run without a sentence's end is cut at a space, since one remark would be lost in it.
MAX_SENTENCE = 600

_END = re.compile(r"""(?<![.!?…])([.!?…]++)["'”’)\]]*+(?=\s)|[。！？]++|[\n\r\x0b\x0c\x85\u2028\u2029]""")
_NEXT = re.compile(r"""\s*+["'“‘(\[]*+(.?)""")
# These are followed by more of the same sentence. An initial is told from "I" and from "plan B" by its case
# and company.
_LEADS_ON = re.compile(
    r"(?:(?i:\b(?:mr|mrs|ms|mx|dr|prof|rev|fr|st|sgt|capt|lt|col|supt|vs|cf|approx|e\.g|i\.e))"
    r"|(?<![\w'’])(?<![Pp]lan )(?<![Oo]ption )(?<![Gg]rade )(?<![Ww]ard )(?<![Tt]eam )[A-HJ-Z])\Z"
)
# These end a sentence only before a capital.
_MAY_END = re.compile(r"(?i)(?:\b(?:etc|no|inc|ltd|co|jr|sr|dept|fig|ref|min|hrs?|al)|\w\.[a-z])\Z")
_LIST_NUMBER = re.compile(r"\s*\d{1,2}")
_LOOK_BACK = 12


def split(text: str) -> list[tuple[int, int]]:
    """Each sentence's start and end in code points, without the space around it. A line break ends one."""
    spans: list[tuple[int, int]] = []
    start = 0
    for end in _END.finditer(text):
        if _ends_sentence(text, start, end):
            spans += _pieces(text, start, end.end())
            start = end.end()
    return [*spans, *_pieces(text, start, len(text))]


def _ends_sentence(text: str, start: int, end: re.Match[str]) -> bool:
    if not end[1]:
        return True
    following = _NEXT.match(text, end.end())
    first = following[1] if following else ""
    if end[0] != ".":
        # After an ellipsis, or after a quotation, a small letter carries the sentence on.
        return not (first.islower() and (end[0] != end[1] or end[1][-1] in ".…"))
    back, stop = max(start, end.start() - _LOOK_BACK), end.start()
    if _LEADS_ON.search(text, back, stop) or (back == start and _LIST_NUMBER.fullmatch(text, start, stop)):
        return False
    return first.isupper() or not _MAY_END.search(text, back, stop)


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = end
        if end - start > MAX_SENTENCE:
            stop = (
                text.rfind(" ", start + MAX_SENTENCE // 2, start + MAX_SENTENCE) + 1 or start + MAX_SENTENCE
            )
        piece = text[start:stop]
        if trimmed := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + len(trimmed)
        start = stop
