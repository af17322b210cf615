"""`evenhand mitigate TABLE`: compares mitigation methods on a file, with no workspace."""

from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from engine.mitigation.methods import METHODS
from engine.mitigation.problem import from_table
from engine.mitigation.results import Comparison, MethodResult
from evenhand.management.files import FileCommand, aligned, listed, printable
from evenhand.management.tables import add_table_arguments, read_table


class Command(FileCommand):
    help = "Compare ways to lower the worst group's error. Other columns are features. Exits 2 on bad input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_table_arguments(parser)
        parser.add_argument("--ignore", metavar="COL,...", help="columns that are not features")
        parser.add_argument("--methods", metavar="NAME,...", help=f"only these, of {', '.join(METHODS)}")
        parser.add_argument("--splits", metavar="N", type=int, default=10, help="70/30 splits (default 10)")
        parser.add_argument("--seed", metavar="N", type=int, default=0, help="the first split's seed")

    def handle(self, *args: Any, **options: Any) -> None:
        table = read_table(options)
        ignored = {table.grid.name(name) for name in listed(options["ignore"], "--ignore", fewest=1)}
        columns = {name: values for name, values in table.rest.items() if name not in ignored}
        problem = from_table(columns, table.answers[0], table.order, table.groupings, table.grid.where)

        # Bad input is refused before the wait for XGBoost to load.
        from engine.mitigation.protocol import compare

        result = compare(
            problem,
            methods=listed(options["methods"], "--methods", fewest=1),
            splits=options["splits"],
            seed=options["seed"],
            progress=self._progress,
        )
        for warning in [*table.grid.warnings, *result.warnings]:
            self.tell(printable(f"Warning: {warning}"))
        if options["json"]:
            self.show_json(asdict(result))
        else:
            self.show(map(printable, _report(result)))

    def _progress(self, done: int, total: int) -> None:
        if done * 5 // total > (done - 1) * 5 // total:
            self.tell(f"Fitted {done} of {total} models.")


def _report(result: Comparison) -> Iterator[str]:
    yield result.headline
    yield ""
    sizes = "; ".join(f"{name}: {size:,}" for name, size in result.sizes.items())
    yield f"{result.rows:,} rows, {len(result.features):,} features. By {result.attribute}: {sizes}."
    yield f"Mean absolute error in levels, on the held-out rows of {result.splits} splits:"
    yield from aligned(
        ["Method", "Overall", "Worst group", "Change", "95% interval", "Beats noise", "Bound met"],
        *map(_row, result.methods),
    )
    if any(each.needs_group for each in result.methods):
        yield "+ needs the group at prediction time."
    yield ""
    yield "The paper's table, with * on the best in each row:"
    heads = [title.replace("Exponentiated gradient", "Exp. gradient") + " " for title in result.paper.columns]
    yield from aligned(
        ["", *heads],
        *(
            [
                row.title,
                *(f"{v:.3f}{'*' if best else ' '}" for v, best in zip(row.values, row.best, strict=True)),
            ]
            for row in result.paper.rows
        ),
    )


def _row(each: MethodResult) -> list[str]:
    return [
        each.title + (" +" if each.needs_group else ""),
        f"{each.overall.mae:.3f}",
        f"{each.worst_group_mae:.3f} ({each.worst_group})",
        f"{each.change.estimate:+z.3f}",
        " to ".join(f"{end:+z.3f}" for end in each.change.interval),
        "yes" if each.change.beats_noise else "no",
        {None: "", True: "yes", False: "no"}[each.bound_met],
    ]
