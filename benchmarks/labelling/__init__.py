"""Labelling beside Label Studio, over HTTP and on SQLite; and the labels that selection saves on EDOS.

EVENHAND_BENCHMARK_ITEMS sets the number of texts, 100,000 by default. The servers take turns.
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Result, lower_is_better
from benchmarks.labelling import ours, peer, selection
from benchmarks.labelling.common import Workload

# Our measure, the peer's that it is set against, the unit, and the ratio that we aim for.
MEASURES = (
    ("label", "label", "ms", 15),
    # The peer's queue is timed only while it is nearly empty of labels.
    ("label_90_percent", "label", "ms", 15),
    ("import", "import", "s", 5),
    ("import_stored", "import_stored", "s", 5),
    ("filter_text", "filter_text", "ms", 5),
    ("filter_text_rare", "filter_text_rare", "ms", 5),
    ("filter_label", "filter_label", "ms", 100),
    ("filter_label_90_percent", "filter_label", "ms", 100),
    ("export", "export", "s", 50),
    ("first_start", "first_start", "s", 5),
    ("javascript", "javascript", "kB", 60),
)


def run(data: Path) -> Iterator[Result]:
    workload = Workload(int(os.environ.get("EVENHAND_BENCHMARK_ITEMS", 100_000)))
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        own, theirs = ours.measure(workload, Path(one)), peer.measure(workload, Path(other))
    for name, against, unit, target in MEASURES:
        yield lower_is_better(name, own[name], theirs[against], unit, target)
    yield from selection.run(data / "edos")
