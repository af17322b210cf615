"""A project's own names to mask and words to keep. A word list is named by its hash; None is no list."""

from functools import lru_cache

from catalog.models import WordList
from engine.language.own_words import OwnWords


def current_list(project_id: int) -> str | None:
    """Read afresh each time, so that a change reaches every process at once."""
    lists = WordList.objects.filter(project=project_id).order_by("pk")
    return lists.values_list("sha256", flat=True).last()


@lru_cache(maxsize=64)
def words_in(word_list: str | None) -> OwnWords:
    if word_list is None:
        return OwnWords()
    # Not checked again: a later release's stricter rules must not stop a signed-off model.
    words = WordList.objects.get(sha256=word_list).words
    return OwnWords(tuple(words["names"]), tuple(words["keep"]))


def current_words(project_id: int) -> OwnWords:
    return words_in(current_list(project_id))
