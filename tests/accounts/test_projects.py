import pytest
from django.core.exceptions import PermissionDenied

from accounts.actions.projects import create_project, set_roles, set_standards
from accounts.errors import Refused
from accounts.models import Event, Role
from tests.cast import signed_in


def test_whoever_starts_a_project_holds_every_role(cast):
    project = create_project("Another", actor=cast.admin)
    assert set(project.memberships.values_list("role", flat=True)) == set(Role.values)
    with pytest.raises(PermissionDenied):
        create_project("Mine", actor=cast.ann)


def test_the_last_admin_cannot_step_down(cast):
    with pytest.raises(Refused, match="needs an admin"):
        set_roles(cast.project, cast.admin, ["linguist"], actor=cast.admin)
    assert cast.admin.memberships.get().role == "admin"


@pytest.mark.parametrize(
    ("field", "looser", "tighter"),
    [
        ("kappa_threshold", 0.6, 0.8),
        ("min_items", 20, 80),
        ("rate_margin", 0.03, 0.01),
        ("mae_margin", 0.2, 0.05),
        ("error_margin", 0.05, 0.03),
    ],
)
def test_an_admin_can_tighten_a_standard_but_loosening_takes_a_manager(cast, field, looser, tighter):
    with pytest.raises(Refused, match="Only a manager"):
        set_standards(cast.project, actor=cast.admin, **{field: looser})
    set_standards(cast.project, actor=cast.admin, **{field: tighter})
    set_standards(cast.project, actor=cast.manager, **{field: looser})
    cast.project.refresh_from_db()
    assert getattr(cast.project, field) == looser
    assert cast.project.events.get(action="standard.loosened").actor == cast.manager


def test_saving_the_standards_page_unchanged_changes_nothing(cast):
    client, page = signed_in(cast.admin), f"/projects/{cast.project.pk}/standards/"
    assert (
        client.post(
            page, {name: value or "" for name, value in client.get(page).context["form"].initial.items()}
        ).status_code
        == 302
    )
    assert not Event.objects.filter(action__startswith="standard").exists()


def test_evidence_cannot_be_changed_or_deleted(cast):
    event = Event.objects.first()
    for change in (
        event.save,
        event.delete,
        Event.objects.all().delete,
        lambda: Event.objects.update(summary=""),
    ):
        with pytest.raises(TypeError, match="evidence"):
            change()
