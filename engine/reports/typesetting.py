"""A program that reads a report's blocks as JSON, and writes its PDF."""

import sys
from pathlib import Path

if __name__ == "__main__":
    import typst

    here, report = Path(__file__).parent, sys.stdin.read()
    sys.stdout.buffer.write(
        typst.compile(str(here / "report.typ"), root=str(here), sys_inputs={"report": report})
    )
