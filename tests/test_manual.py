"""The manual's links resolve, and it names what the code offers."""

import re
from pathlib import Path

from django.core.management import get_commands

from evenhand.cli import HELP

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text() for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]}
VARIABLE = re.compile(r"\bEVENHAND_[A-Z0-9_]*[A-Z0-9]\b")


def prose(text):
    return re.sub(r"```.*?```", "", text, flags=re.DOTALL)


def links(page):
    """Each relative link's file and anchor."""
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(PAGES[page])):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def anchors(file):
    headings = re.findall(r"^#+ (.+)", prose(file.read_text()), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_and_anchor_resolves():
    broken = [
        f"{page.name} -> {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    readme = ROOT / "README.md"
    assert set(ROOT.glob("docs/**/*.md")) <= {file for file, _ in links(readme)}


def test_every_command_is_in_the_manual_and_the_help():
    commands = {name for name, app in get_commands().items() if app == "evenhand"}
    assert commands == set(re.findall(r"^  (\w+)  ", HELP, flags=re.MULTILINE))
    assert commands <= set(re.findall(r"`(\w+)[ `]", PAGES[ROOT / "docs/commands.md"]))


def test_the_manual_and_the_code_have_the_same_variables():
    packages = [marker.parent for marker in ROOT.glob("*/__init__.py") if marker.parent.name != "tests"]
    files = [ROOT / "docker-compose.yml", *(file for package in packages for file in package.rglob("*.py"))]
    used = {name for file in files for name in VARIABLE.findall(file.read_text())}
    assert used == {name for text in PAGES.values() for name in VARIABLE.findall(text)}
