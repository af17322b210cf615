"""Candidate templates from an OpenAI-compatible chat endpoint. They are text for people to label, no more."""

import re
from collections.abc import Sequence

from engine.errors import BadInput
from engine.language.templates import parse
from engine.outside.calls import Caller
from engine.outside.scores import ModelFailed

PER_CALL = 20
LONGEST = 500
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_REQUEST = """\
Write {count} different sentences for testing a text classifier, one on each line, and nothing else.
The classifier is asked: {prompt}
Its guideline: {guideline}
The right answer for every sentence must be: {answer}
Each is about one person. Write <PERSON> for their name, and <PRON_SUBJ>, <PRON_OBJ>, <PRON_POSS> and \
<PRON_REFL> for their pronouns. Use no other word that shows gender. Vary the setting, length and tone, and \
make some of them hard to judge.{avoid}"""


def chat_address(base: str) -> str:
    """Providers give a base such as https://host/v1."""
    path, mark, query = base.partition("?")
    return f"{path.rstrip('/').removesuffix('/chat/completions')}/chat/completions{mark}{query}"


def draft(
    caller: Caller, model: str, *, prompt: str, guideline: str, answer: str, count: int, avoid: Sequence[str]
) -> list[str]:
    """Up to `count` well-formed templates with a name. `avoid` holds earlier drafts, never sealed texts."""
    earlier = "\nDo not repeat these:\n" + "\n".join(avoid[-PER_CALL:]) if avoid else ""
    request = _REQUEST.format(count=count, prompt=prompt, guideline=guideline, answer=answer, avoid=earlier)
    reply = caller.post({"model": model, "messages": [{"role": "user", "content": request}]})
    try:
        choice = reply["choices"][0]
        lines = choice["message"]["content"].splitlines()
    except LookupError, TypeError, AttributeError:
        raise ModelFailed(f"{caller.name} did not reply with a chat completion.") from None
    if choice.get("finish_reason") == "length":
        lines = lines[:-1]
    cleaned = (_BULLET.sub("", line).strip(' \t"“”') for line in lines)
    return [line for line in dict.fromkeys(cleaned) if _usable(line)][:count]


def _usable(line: str) -> bool:
    try:
        return len(line) <= LONGEST and line.isprintable() and parse(line).has_name
    except BadInput:
        return False
