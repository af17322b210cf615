from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.models import Project
from accounts.pages import Request, load, posted
from accounts.permissions import Permission
from annotation.actions.notes import resolve
from annotation.forms.labelling import NoteForm
from annotation.models import Note
from annotation.queries.cards import caption, names_in, wording
from annotation.queries.overview import open_notes
from annotation.views.desk import waiting_for_masks


def notes(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.ORGANISE)
    shown = open_notes(request.user, project).select_related("item__masking", "rater", "batch")
    if request.method == "POST":
        sent = posted(request, NoteForm)
        note = get_object_or_404(shown, pk=sent["note"])
        names = [name.strip() for name in sent["names"].split(",") if name.strip()]
        resolve(note, names=names if note.kind == Note.Kind.MASKING else None, actor=request.user)
        return redirect("notes", pk)
    page = Paginator(shown.order_by("pk"), 50).get_page(request.GET.get("page"))
    rows = []
    for note in page:
        text, hidden = caption(note.item), names_in(note.item, note.batch)
        words = waiting_for_masks(note.batch) if hidden is None else wording(text, hidden)
        rows.append((note, words, ", ".join(dict.fromkeys(text[start:end] for start, end in hidden or ()))))
    withheld = Note.objects.filter(batch__project=project, resolved_by=None).count() - page.paginator.count
    return render(request, "annotation/notes.html", {"page": page, "rows": rows, "withheld": withheld})
