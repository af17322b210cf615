import re
from collections.abc import Sequence

from django.db import transaction

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.models import Masking, Note


@transaction.atomic
def resolve(note: Note, *, names: Sequence[str] | None = None, actor: User) -> None:
    """Take a note off the list. With `names`, those become the words that are hidden in its text."""
    require(actor, Permission.ORGANISE, note.project)
    if names is not None:
        text = note.item.text
        if missing := [name for name in names if name not in text]:
            raise Refused(f"“{missing[0][:100]}” is not in that text. Type each name as it stands there.")
        longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        # Latin letters alone set a name's edges: other scripts may run it into the next word.
        found = re.finditer(rf"(?<![A-Za-z])(?:{longest_first})(?![A-Za-z])", text) if names else ()
        # The job that finds names locks it too.
        locked(note.project)
        Masking.objects.update_or_create(
            item=note.item, defaults={"names": [list(at.span()) for at in found]}
        )
    Note.objects.filter(pk=note.pk).update(resolved_by=actor)
    mended = ", and set the names to hide" if names is not None else ""
    record(actor, "note.resolved", note.project, f"Resolved a note on item {note.item_id}{mended}.")
