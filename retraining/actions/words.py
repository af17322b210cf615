from collections.abc import Iterable

from django.db import transaction

from accounts.errors import Refused
from accounts.events import record
from accounts.evidence import digest
from accounts.locks import locked
from accounts.models import Project, User
from accounts.permissions import Permission, require
from annotation.actions import masks
from annotation.actions.making_way import making_way
from catalog.models import WordList
from catalog.queries import next_number
from catalog.words import current_list, current_words
from engine.language.own_words import OwnWords


def set_words(
    project: Project, *, names: Iterable[str], keep: Iterable[str], seen: str | None = None, actor: User
) -> WordList | None:
    """Replace the names to mask and the words to keep. Returns None if they are as they were.

    The desk follows at once. Datasets and models keep the list that they were made with. `seen` is the hash
    of the list that was edited, or "" for none.
    """
    require(actor, Permission.ADMINISTER, project)
    own = OwnWords.of(names, keep)
    with making_way(project.items.count()), transaction.atomic():
        if own == current_words(locked(project).pk):
            return None
        if seen not in (None, current_list(project.pk) or ""):
            raise Refused(
                "Someone has changed the lists meanwhile. Copy your additions, and reload the page."
            )
        number, words = next_number(project.word_lists.all()), own.to_json()
        saved = project.word_lists.create(
            number=number, words=words, sha256=digest([project.pk, number, words]), created_by=actor
        )
        masks.forget(project)
        # The log can never be erased, so it holds no names.
        counts = f"Names to mask: {len(own.names):,}. Words to keep: {len(own.keep):,}."
        record(actor, "words.set", project, f"Saved {str(saved).lower()}. {counts}")
    return saved
