"""The commands on files, each in a fresh process, as a user runs them."""

import random
import re
from collections.abc import Iterator, Sequence

from benchmarks.harness import Result, lower_is_better, tell
from benchmarks.labelling.common import Workload, expect, table
from benchmarks.load.sites import Site
from evenhand.cli import HELP
from evenhand.demo import texts

# These are timed on the workspaces, or by the benchmarks of labelling and recordings.
ELSEWHERE = {"serve", "start", "demo", "backup", "restore", "verify", "ready", "features"}


def flag_nothing(sentences: Sequence[str]) -> list[float]:
    return [0.0] * len(sentences)


def _ratings(items: int) -> bytes:
    draw = random.Random(0)
    rows = ((str(n), by, "xy"[n % 2 ^ (draw.random() < 0.04)]) for n in range(items) for by in "ab")
    return table(["item", "rater", "label"], rows)


def _write_files(site: Site, size: int) -> None:
    draw = random.Random(0)
    levels = [draw.randrange(3) for _ in range(300)]
    rated = [["ab"[n % 2], f"{at + draw.gauss(0, 1):.2f}", "lmh"[at]] for n, at in enumerate(levels)]
    files = {
        "small.csv": _ratings(100),
        "tenth.csv": _ratings(size // 10),
        "whole.csv": _ratings(size),
        "lines.txt": "\n".join(Workload(100).texts).encode(),
        "rated.csv": table(["group", "feature", "label"], rated),
    }
    for part in ("training", "gold", "suite"):
        rows = [(text, str(answer)) for text, answer in texts.sentences(part)[:200]]
        files[f"{part}.csv"] = table(["text", "label"], rows)
    site.folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (site.folder / name).write_bytes(content)


def run(site: Site, size: int) -> Iterator[Result]:
    _write_files(site, size)
    for name, words, limit in (
        ("help", ["--help"], 0.5),
        ("agreement_small", ["agreement", "small.csv"], 1.5),
    ):
        yield lower_is_better(name, sorted(site.command(*words).seconds for _ in range(3))[1], limit, "s")
    tenth, whole = (site.command("agreement", f"{name}.csv") for name in ("tenth", "whole"))
    expect(f"{size:,}" in whole.output, "every item to be compared")
    tell(f"agreement on {2 * size:,} labels: {whole.seconds:.1f} s, {whole.megabytes:.0f} MB")
    yield lower_is_better("agreement_growth", whole.seconds / tenth.seconds / 10, 1, "of linear")
    scale = "rated.csv --label label --order l,m,h --group group"
    lines = [
        "mask lines.txt",
        "swap lines.txt --to they",
        "highlight lines.txt --model starter",
        "train training.csv --test gold.csv",
        f"audit suite.csv --model python:{__name__}:flag_nothing",
        f"groups {scale}",
        f"mitigate {scale} --splits 2",
        "fetch",
        "check",
        "prepare",
        "recover",
    ]
    for line in lines:
        if line == "recover":
            site.command("shell", "--command", "User.objects.create(email='admin@load.invalid')")
        cost = site.command(*line.split())
        tell(f"{cost.seconds:7.2f} s {cost.megabytes:5.0f} MB  evenhand {line}")
    timed = {"agreement", *ELSEWHERE, *(line.split()[0] for line in lines)}
    missed = [name for name in re.findall("(?m)^  ([a-z]+)", HELP) if name not in timed]
    tell(f"Commands not timed: {', '.join(missed)}")
