import pytest
from scipy.stats import chi2_contingency

from accounts import seals
from accounts.errors import Refused
from accounts.models import Role
from annotation.actions import exports, groupings, samples
from annotation.actions.group_files import add_groups
from annotation.queries.browsing import Search
from annotation.queries.groups import groups_of
from catalog.models import Item
from engine.formats.keyed import read_groups
from evenhand.verifying import verify
from tests.cast import csv_file, signed_in
from tests.tables import COLUMNS, LEVELS, api, ask_level, file_of, level_of, pupils, upload_rows


def groups(cast, name):
    found = groups_of(cast.project, cast.project.items.order_by("pk").values_list("pk", flat=True))
    return [each.get(name) for each in found.values()]


def add(cast, rows, header=("id", "race"), source="self_reported", **options):
    sheet = read_groups(csv_file(rows, header), "groups.csv")
    return add_groups(cast.project, sheet, name="groups.csv", source=source, actor=cast.admin, **options)


def texts(cast, count, word="Text"):
    return cast.upload([(n, f"{word} {n}") for n in range(count)], ("id", "text"))


def test_groups_are_merged_binned_and_crossed_and_unknowns_stay_unknown(cast):
    texts(cast, 5)
    rows = [
        (0, "White", 34.9),
        (1, "white", 35),
        (2, "Black", "rather not say"),
        (3, "Asian", 60),
        (4, "NA", 9),
    ]
    add(cast, rows, ("id", "race", "age"))
    race, age = cast.project.groupings.order_by("pk")
    both = groupings.cross(cast.project, [age, race], actor=cast.manager)
    groupings.change(race, merges={"WHITE": "White"}, others="Non-White", actor=cast.manager)
    groupings.change(age, bins=[35], source="perceived", actor=cast.manager)
    crossed = ["White, under 35", "White, 35 and over", None, "Non-White, 35 and over", None]
    assert groups(cast, "race and age") == crossed
    both.refresh_from_db()
    assert str(both) == "race and age (partly self-reported, partly perceived)"
    with pytest.raises(Refused, match="Only numbers"):
        groupings.change(race, bins=[1], actor=cast.manager)
    groupings.change(race, merges={"Asian": "unknown"}, others="", actor=cast.manager)
    assert groups(cast, "race")[2:] == ["Black", None, None]
    groupings.change(race, used=False, actor=cast.manager)
    assert groups(cast, "race") == [None] * 5


def test_a_large_cut_is_shown_whole(cast):
    upload_rows(cast, ask_level(cast), pupils())
    age = cast.project.groupings.get(name="age")
    groupings.change(age, bins=[1234567], actor=cast.manager)
    assert 'value="1234567"' in signed_in(cast.manager).get(age.get_absolute_url()).text


def test_a_later_table_is_taken_whole_or_not_at_all_and_the_seals_still_hold(cast):
    first = texts(cast, 3)
    seals.sweep()
    assert add(cast, [(0, "White"), (9, "Black")]).summary.endswith("1 id in the file matched no item.")
    for rows, options, message in [
        ([(1, "Black"), (0, "Asian")], {}, 'Row 3: item "0" already has another race'),
        ([(1, "Black")], {"source": "perceived"}, "Keep them apart"),
        ([("x", "Black")], {}, "No item has any"),
    ]:
        with pytest.raises(Refused, match=message):
            add(cast, rows, **options)
    add(cast, [(1, "WHITE")])
    texts(cast, 1, "Other")
    with pytest.raises(Refused, match="Choose the batch"):
        add(cast, [(0, "Asian")], replace=True)
    add(cast, [(0, "Asian")], replace=True, batch=first.batch)
    assert groups(cast, "race") == ["Asian", "White", None, None]
    assert not verify().problems


@pytest.mark.parametrize(
    "combine, answers, expected",
    [
        ("mode", ["A", "B", "C", "Unknown"], ["A", None, "B"]),
        ("mean", ["20", "30", "70", "Unknown"], ["23.3333", "40", "30"]),
        ("mean", ["Young", "Middle", "Old", "Unknown"], ["Young", "Middle", "Middle"]),
    ],
)
def test_a_perceived_group_is_rated_at_the_desk_and_combined(cast, combine, answers, expected):
    cast.upload([(n, f"Text {n}", "Yes") for n in range(3)], ("id", "text", "label"), purpose="gold")
    age = groupings.ask_for(cast.project, name="Age", answers=answers, combine=combine, actor=cast.admin)
    groupings.send_to_raters(age, raters=3, actor=cast.manager)
    cast.label_all(cast.ann, lambda item: [0, 0, 1][int(item.source_id)])
    assert groups(cast, "age") == [None] * 3
    cast.label_all(cast.ben, lambda item: [0, 1, 3][int(item.source_id)])
    cast.label_all(cast.cal, lambda item: [1, 2, 3][int(item.source_id)])
    assert groups(cast, "age") == expected and str(age) == "age (perceived)"
    with pytest.raises(Refused, match="reading of its own"):
        cast.upload_texts(["New"], also=[age.question])


def test_the_page_and_the_api_give_each_groups_labels_with_its_test(cast):
    question, table = ask_level(cast), {"Man": [5, 10, 25], "Woman": [25, 10, 5], "": [2, 0, 0]}
    labelled = [
        (sex, level) for sex in table for level, n in zip(LEVELS, table[sex], strict=True) for _ in range(n)
    ]
    upload_rows(cast, question, [(n, "N", n, sex, n, level) for n, (sex, level) in enumerate(labelled)])
    manager, url = api(cast, cast.manager), f"/api/v1/questions/{question.pk}/groups/"
    assert "82 groups" in manager.get(url).json()["groupings"][1]["problem"]
    age = cast.project.groupings.get(name="age")
    assert (
        signed_in(cast.manager).post(age.get_absolute_url(), {"bins": "10", "used": "on"}).status_code == 302
    )
    sex, _, both = (each["distribution"] for each in manager.get(url).json()["groupings"])
    assert (sex["counts"], sex["unknown"]) == ({"Man": table["Man"], "Woman": table["Woman"]}, 2)
    assert sex["p"] == pytest.approx(chi2_contingency([table["Man"], table["Woman"]]).pvalue)
    assert sex["contrast"] == '"High" goes to 62% of "Man", and to 12% of "Woman".'
    assert both["test"] == "permutation" and ["Man, under 10", "High"] in both["small"]
    page = signed_in(cast.reviewer).get(f"/questions/{question.pk}/groups/").text
    assert (
        "Labels differ by sex and by age." in page and "Source not stated" in page and "Fewer than 5" in page
    )


def test_the_api_makes_each_kind_of_grouping(cast):
    texts(cast, 2)
    admin, json = api(cast, cast.admin), {"content_type": "application/json"}
    file = {"file": file_of([(0, 20), (1, 50)], ("id", "age")), "source": "self_reported"}
    assert admin.post("/api/v1/groupings/imports/", file).json()["items"] == 2
    rated = admin.post("/api/v1/groupings/", {"name": "gender", "answers": ["F", "M"]}, **json).json()
    assert admin.post(f"/api/v1/groupings/{rated['id']}/send/", {}, **json).status_code == 201
    ids = [each["id"] for each in admin.get("/api/v1/groupings/").json()["results"]]
    assert admin.patch(f"/api/v1/groupings/{ids[0]}/", {"bins": [35]}, **json).json()["bins"] == [35]
    assert admin.post("/api/v1/groupings/crossings/", {"groupings": ids}, **json).json()["source"] == "mixed"
    assert groups(cast, "age") == ["under 35", "35 and over"]


def all_that_is_seen(cast, user, *questions):
    """Every list, page and export of items that this person can open."""
    web, client, item = signed_in(user), api(cast, user), Item.objects.earliest("pk").pk
    seen = [web.get(f"/texts/{item}/").text, client.get(f"/api/v1/items/{item}/").text]
    for question in questions:
        seen += [line.summary for line in web.get(f"/questions/{question.pk}/texts/").context["lines"]]
        seen.append(client.get(f"/api/v1/questions/{question.pk}/items/").text)
        try:
            seen += map(bytes.decode, exports.export(question, Search(), format="csv", actor=user))
        except Refused as refusal:
            seen.append(str(refusal))
    return " ".join(seen)


def test_someone_with_several_roles_sees_no_group_until_they_cannot_be_asked_to_rate(cast):
    question, both = ask_level(cast), cast.member("Both", Role.MANAGER, Role.LINGUIST)
    (gate,) = upload_rows(cast, question, pupils()).gates
    accent = groupings.ask_for(
        cast.project, name="accent", answers=["Coastal", "Inland"], combine="mode", actor=cast.admin
    )
    rated = [(*row[:3], "Coastal", "Coastal") for row in pupils()]
    columns = {"id": "item", "school": "category", "hours": "number", "a": "raters", "b": "raters"}
    upload_rows(cast, accent.question, rated, [*columns], columns)

    def shown(user):
        seen = all_that_is_seen(cast, user, question, accent.question)
        return "Woman" in seen, "Coastal" in seen

    assert (shown(cast.manager), shown(both)) == ((True, True), (False, False))
    samples.spot_check(gate, actor=cast.manager)
    assert shown(both) == (False, False)
    assert "Woman" not in signed_in(both).get(f"/questions/{question.pk}/groups/").text
    desk = signed_in(both).post(f"/projects/{cast.project.pk}/label/", {}, content_type="application/json")
    assert "hours" in desk.text and not any(value in desk.text for value in ("Woman", "Man", "Coastal"))
    cast.label_all(both, level_of)
    assert shown(both) == (True, True)


def test_a_lead_sees_no_group_of_an_item_that_waits_for_their_ruling(cast):
    question, both = ask_level(cast), cast.member("Both", Role.MANAGER, Role.LEAD)
    rows = [(*row, row[-1] if n else "High") for n, row in enumerate(pupils())]
    columns = COLUMNS | {"level": "raters", "again": "raters"}
    assert upload_rows(cast, question, rows, [*columns], columns).gates[0].state == "open"
    client = api(cast, both)
    disputed, agreed = (
        client.get(f"/api/v1/items/{item.pk}/").json() for item in Item.objects.order_by("pk")[:2]
    )
    assert (disputed["groups"], agreed["groups"]) == (None, {"sex": "Man", "age": "21"})


def test_no_list_can_be_searched_by_a_group(cast):
    question = ask_level(cast)
    upload_rows(cast, question, pupils(4))
    client, url = api(cast, cast.manager), f"/api/v1/questions/{question.pk}/items/"
    assert [len(client.get(url, {"text": word}).json()["results"]) for word in ("hours", "Woman")] == [4, 0]


def test_the_page_asks_for_bands_and_follows_each_change(cast):
    question, manager = ask_level(cast), signed_in(cast.manager)
    url = f"/questions/{question.pk}/groups/"
    upload_rows(cast, question, pupils())
    assert "Cut age into bands" in manager.get(url).text
    groupings.change(cast.project.groupings.get(name="age"), bins=[35], actor=cast.manager)
    page = manager.get(url).text
    assert "into bands" not in page and "Woman, under 35" in page and "Of 60 labelled" in page
    upload_rows(cast, question, pupils(70)[60:])
    assert "Of 70 labelled" in manager.get(url).text


def test_the_questions_page_shows_each_batchs_kappa_or_that_it_has_none(cast):
    question = ask_level(cast)
    upload_rows(cast, question, pupils())
    rows = [(f"q{n}", n + 100, LEVELS[n % 3], LEVELS[(n + (n < 6)) % 3]) for n in range(60)]
    columns = {"id": "item", "hours": "number", "a": "raters", "b": "raters"}
    gate = upload_rows(cast, question, rows, list(columns), columns).gates[0]
    page = signed_in(cast.admin).get(question.get_absolute_url()).text
    assert '<td class="number">undefined</td>' in page
    assert f'<td class="number">{gate.latest.agreement["kappa"]:.4f}</td>' in page


def test_a_later_table_says_which_feature_it_repeats(cast):
    upload_rows(cast, ask_level(cast), pupils())
    added = add(cast, [(row[0], row[1][0]) for row in pupils()], ("id", "region"))
    assert 'The feature "school" only repeats "region"' in added.summary
