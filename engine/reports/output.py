"""A report as a file. Users' text is data in every format: escaped in HTML, and never parsed by Typst."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from engine.reports import document
from engine.reports.tables import Stored

FORMATS = {"html": "text/html; charset=utf-8", "pdf": "application/pdf", "json": "application/json"}
HERE = Path(__file__).parent


def evidence(title: str, audits: list[dict[str, Any]], not_audited: list[str]) -> dict[str, Any]:
    return {
        "title": title,
        "created": f"{datetime.now(UTC):%Y-%m-%d}",
        "software": f"Evenhand {version('evenhand')}",
        "audits": audits,
        "not_audited": not_audited,
    }


def write_report(evidence: Stored, extension: str) -> bytes:
    if extension == "json":
        return json.dumps({**evidence, **document.told(evidence)}, indent=2, allow_nan=False).encode()
    content = {"title": evidence["title"], "blocks": document.blocks(evidence)}
    if extension == "html":
        from jinja2 import Environment, FileSystemLoader

        pages = Environment(loader=FileSystemLoader(HERE), autoescape=True, trim_blocks=True)
        return pages.get_template("report.html").render(content).encode()
    # In a process of its own, since Typst never gives its 40 MB back.
    command = [sys.executable, "-P", str(HERE / "typesetting.py")]
    return subprocess.run(
        command, input=json.dumps(content).encode(), stdout=subprocess.PIPE, check=True
    ).stdout
