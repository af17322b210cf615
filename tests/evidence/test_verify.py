import io
import json

import pytest
from django.core.management import call_command

from accounts import seals
from annotation.actions.rulings import rule
from annotation.models import Label, Ruling
from catalog.models import Item
from evenhand.erasure.actions import erase
from evenhand.verifying import verify
from tests.cast import Cast, two_raters
from tests.desk import Desk, batch_of
from tests.evidence.tampering import copy_last, sql


def work(cast):
    """An open gate with a ruling, and a batch that is still being labelled."""
    cast.gate = cast.upload(two_raters([[30, 1], [1, 30]]))
    rule(cast.gate, Item.objects.get(source_id="t30").pk, 1, actor=cast.lead)
    batch_of(cast, 6)
    Desk(cast, cast.ann).work(most=3)
    return cast


@pytest.fixture
def sealed(cast):
    work(cast)
    seals.sweep()
    result = verify()
    assert (result.ok, result.unsealed, result.counts["labels"]) == (True, 0, 127)
    return cast


@pytest.mark.parametrize(
    ("table", "which", "change", "name"),
    [
        ("annotation_label", "MIN", "answer = 1 - answer", "Label"),
        ("annotation_label", "MAX", "answer = 1 - answer", "Label"),
        ("annotation_label", "MAX", "spans = '[[0, 1]]'", "Label"),
        ("annotation_ruling", "MAX", "answer = 0", "Ruling"),
        ("annotation_attempt", "MAX", "reason = 'x'", "Gate attempt"),
        ("catalog_item", "MIN", "text = '[erased]', family = ''", "Item"),
        ("catalog_guideline", "MAX", "text = 'x'", "Guideline"),
    ],
)
def test_a_changed_row_is_named(sealed, table, which, change, name):
    (pk,) = sql(f"SELECT {which}(id) FROM {table}")
    sql(f"UPDATE {table} SET {change} WHERE id = {pk}")
    seals.sweep()
    assert verify().problems == [f"{name} {pk} has been changed."]


@pytest.mark.parametrize(("model", "which"), [(Label, "MIN"), (Label, "MAX"), (Ruling, "MAX")])
def test_a_deleted_row_is_named(sealed, model, which):
    (pk,) = sql(f"SELECT {which}(id) FROM {model._meta.db_table}")
    sql(f"DELETE FROM {model._meta.db_table} WHERE id = {pk}")
    seals.sweep()
    assert f"{model.__name__} {pk} has been deleted." in verify().problems


@pytest.mark.parametrize(
    ("model", "changes"),
    [(Label, {}), (Label, {"mark": "''"}), (Ruling, {}), (Ruling, {"lead_id": "NULL"})],
)
def test_a_row_that_was_slipped_in_is_named_even_once_it_is_sealed(sealed, model, changes):
    pk = copy_last(model, **changes)
    seals.sweep()
    assert verify().problems == [f"{model.__name__} {pk} was not added by Evenhand."]


def test_a_label_from_the_desk_is_bound_before_any_sweep(cast):
    work(cast)
    assert verify().ok and verify().unsealed > 127
    sql(f"UPDATE annotation_label SET answer = 1 - answer WHERE id = {(pk := Label.objects.latest('pk').pk)}")
    assert verify().problems == [f"Label {pk} has been changed."]


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("UPDATE accounts_event SET summary = 'x' WHERE action = 'item.ruled'", "has been changed"),
        ("DELETE FROM accounts_event WHERE action = 'item.ruled'", "was not added by Evenhand"),
        ("DELETE FROM accounts_seal WHERE \"table\" = 'annotation.label'", "has been deleted"),
        ("UPDATE accounts_seal SET marks = '{}' WHERE \"table\" = 'annotation.label'", "is not the one"),
        ("UPDATE annotation_gate SET state = 'open'", "did not open it"),
    ],
)
def test_covering_tracks_shows(sealed, statement, said):
    sql(statement)
    seals.sweep()
    assert any(said in problem for problem in verify().problems)


def test_an_erasure_passes_but_does_not_hide_an_earlier_change(sealed):
    first, second = Item.objects.order_by("pk")[:2]
    sql(f"UPDATE catalog_item SET text = 'x' WHERE id = {second.pk}")
    erase(sealed.project, [first.pk, second.pk], actor=sealed.admin)
    assert verify().problems == [f"Item {second.pk} has been changed."]


def test_a_mark_is_the_same_in_either_database():
    assert seals.mark([{"b": -0.0, "a": 1e20}, 1.0]) == seals.mark([{"a": 10**20, "b": 0.0}, 1])
    assert seals.mark([0.1]) != seals.mark([0.1 + 1e-16])


def run(*arguments):
    out = io.StringIO()
    try:
        call_command(*map(str, arguments), stdout=out)
    except SystemExit as stop:
        return stop.code, out.getvalue()
    return 0, out.getvalue()


def test_the_command_passes_after_a_restore_and_exits_1_on_a_change(transactional_db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"
    cast = work(Cast())
    seals.sweep()
    erase(cast.project, [Item.objects.earliest("pk").pk], actor=cast.admin)
    run("backup", tmp_path / "backup.zip")
    call_command("flush", interactive=False)
    run("restore", tmp_path / "backup.zip")
    status, printed = run("verify", "--json")
    assert (status, json.loads(printed)["ok"], json.loads(printed)["counts"]["labels"]) == (0, True, 127)
    sql("UPDATE annotation_label SET answer = 1 - answer")
    status, printed = run("verify")
    assert status == 1 and "has been altered" in printed and "And 77 more" in printed
