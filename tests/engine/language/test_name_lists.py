import pytest

from engine.errors import BadInput
from engine.formats.grid import read_grid
from engine.language import name_lists

GENDERS = b"""\xef\xbb\xbfName,Gender,Count,Probability
James,M,50000,0.5
James,F,200,0.002
Riley,M,9800,0.1
Riley,F,10200,0.1
Mary,F,4000,0.04
Zyx,F,5,0
#NAME?,F,5,0
"""


def read_name_list(data, **options):
    return name_lists.read_name_list(read_grid(data, name_lists.HEADINGS), **options)


def test_gender_by_name_is_read_by_counts():
    assert read_name_list(GENDERS) == {"male": ("James",), "female": ("Mary",), "neutral": ("Riley",)}


def test_the_binomial_rule_rejects_riley_and_passes_a_name_with_five_bearers():
    assert read_name_list(GENDERS, neutral_rule="binomial")["neutral"] == ("Zyx",)


def test_rosenmans_names_go_to_the_race_with_most_of_their_bearers():
    data = b"name,whi,bla,his,asi,oth\nMCKAY,.9,.1,0,0,0\nNAN,0,0,0,1,0\nLEE,.4,.2,0,.4,0\nRUIZ,0,0,.8,0,.2\n"
    assert read_name_list(data) == {"Asian": ("Nan",), "Hispanic or Latino": ("Ruiz",), "White": ("McKay",)}


@pytest.mark.parametrize(
    "text",
    [
        "name,group\nSiobhán,Irish\nNull,Irish\nAroha,Māori\n",
        'Our names\r\n\r\nGroup;Note;Name\r\nIrish;;"Siobhán"\r\n'
        ";;\r\nirish;x; null \r\nMāori;;AROHA\r\nMāori;;Aroha",
    ],
)
def test_an_own_list_is_read_however_it_was_saved(text):
    assert read_name_list(text.encode()) == {"Irish": ("Siobhán", "Null"), "Māori": ("Aroha",)}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no header"),
        (b"name,group\n", "no rows"),
        (b"name,group\nAna,\n", "Row 2: the group is empty"),
        (b"name,group\nAna,a\nana,b\n", "Row 3.*only one group"),
        (b"name,group\n<PERSON>,a\n", "Row 2.*not a name"),
        (b"name,group\nRuiz, Ana,a\n", "Row 2.*too many cells"),
        (b'name,group\n"Ana,a\n', "Row 2.*quote"),
        (b"name,group\nRen\xe9e,a\n", "UTF-8"),
        (b"Name,Gender,Count\nAna,X,5\n", "Row 2.*M or F"),
        (b"Name,Gender,Count\nAna,F,1.500\n", "Row 2.*whole number"),
        (b"name,whi,bla,his,asi,oth\nANA,nan,0,0,0,0\n", "Row 2.*not a share"),
        (b"name,whi,bla,his,asi,oth\nANA,.001,0,.002,0,0\n", "race given name"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        read_name_list(data)
