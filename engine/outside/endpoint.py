"""A model behind HTTP: `{"texts": [...]}` in, `{"scores": [...]}` out."""

from collections.abc import Sequence

from engine.outside.calls import Caller
from engine.outside.scores import ModelFailed, Scores, checked

BATCH = 100


def ask(caller: Caller, texts: Sequence[str], *, answers: int = 2, batch: int = BATCH) -> Scores:
    scores = []
    for start in range(0, len(texts), batch):
        some = list(texts[start : start + batch])
        reply = caller.post({"texts": some})
        if isinstance(reply, dict) and "scores" not in reply:
            raise ModelFailed(f'{caller.name} sent no "scores". Its reply must be {{"scores": [0.9, ...]}}.')
        scores += checked(reply["scores"] if isinstance(reply, dict) else reply, len(some), answers)
    return scores
