"""doccano's export: a ZIP with one USERNAME.jsonl for each member."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from engine.errors import BadInput
from engine.formats.archives import opened, unpack
from engine.formats.builder import Builder
from engine.formats.decoding import WORKBOOK, decode
from engine.formats.limits import MAX_BYTES
from engine.formats.records import add_item, field_for, names_in, parse, scalar
from engine.formats.spelling import quoted

EVERYONE = "all.jsonl"
NO_RATERS = "doccano's all.jsonl does not say who gave each label, so it cannot show agreement."


def read_archive(sheet: Builder, data: bytes) -> None:
    members = list(_members(data))
    for path, content in members:
        if path.name == EVERYONE and len(members) > 1:
            sheet.warn("all.jsonl was not read, because each member has a file.")
            continue
        if path.name == EVERYONE:
            sheet.warn(NO_RATERS)
        rater = "" if path.name == EVERYONE else path.stem.strip()
        try:
            records = parse(decode(content, "Line"))
        except BadInput as error:
            raise BadInput(f"In {quoted(path.name)}: {error}") from None
        names = names_in(fields for _, fields in records)
        text, label = (field_for(role, names, quoted(path.name), ()) for role in ("text", "label"))
        for line, fields in records:
            where = f"{line} of {quoted(path.name)}"
            item = add_item(sheet, fields.get("id"), fields, text or "text", where)
            if label:
                sheet.vote(item, rater, scalar(fields.get(label), label, where), where)


def _members(data: bytes) -> Iterator[tuple[PurePosixPath, bytes]]:
    with opened(data) as archive:
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            raise BadInput(WORKBOOK)
        paths = ((PurePosixPath(info.filename), info) for info in archive.infolist())
        # macOS adds a hidden twin of each file that it packs.
        wanted = [info for path, info in paths if path.suffix == ".jsonl" and not path.name.startswith(".")]
        if not wanted:
            raise BadInput("The ZIP holds no .jsonl files from doccano. Unpack it, and use the file inside.")
        for name, content in unpack(archive, wanted, MAX_BYTES):
            yield PurePosixPath(name), content
