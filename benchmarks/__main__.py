"""`python -m benchmarks [AREA] [--json] [--data FOLDER]`"""

import argparse
import json
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

AREAS = ("language", "audits", "labelling", "serving", "mitigation", "recordings", "load")
SHARED_DATA = Path(__file__).resolve().parents[2] / "shared/data"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Evenhand beside its peers.")
    parser.add_argument("area", nargs="?", choices=AREAS, help="every area, if left out")
    parser.add_argument("--data", type=Path, default=SHARED_DATA, help="the folder of public data")
    parser.add_argument("--json", action="store_true", help="print JSON alone")
    options = parser.parse_args()
    results = []
    for area in [options.area] if options.area else AREAS:
        for result in import_module(f"benchmarks.{area}").run(options.data):
            results.append(asdict(result))
            if not options.json:
                ratio = "no ratio" if result.ratio is None else f"{result.ratio:.3g}x"
                print(
                    f"{result.name:<36}{result.ours:>12.5g} against {result.peer:<10.5g} {result.unit:<22}"
                    f"{ratio} (target {result.target:g}x)",
                    flush=True,
                )
    if options.json:
        print(json.dumps(results, indent=2))


main()
