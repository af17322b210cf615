from accounts import seals
from catalog.models import Row
from evenhand.erasure.actions import erase
from evenhand.verifying import verify
from tests.planted import frozen, rated_question


def test_an_erased_table_row_loses_its_values_and_groups_in_every_dataset(cast):
    frozen(cast, rated_question(cast, 100))
    seals.sweep()
    items = [Row.objects.filter(split=split).first().item_id for split in ("train", "gold")]
    erase(cast.project, items, actor=cast.admin)
    assert list(cast.project.items.filter(pk__in=items).values_list("values", "groups")) == [(None, {})] * 2
    assert set(Row._base_manager.filter(item__in=items).values_list("values", "groups")) == {(None, None)}
    assert verify().problems == []
