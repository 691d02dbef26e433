"""Holds what-ifs on traces against the jobs as they were really changed. It needs no GPU.

    change_errors.py STEPCAST configs/validation/changes/steps.csv

A row's `job` and `changed` are what jobs.py was given, before the change and after it.
"""

import csv
import json
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

KEYS = ("step_us", "kernel_us", "peak_bytes")


def main() -> None:
    stepcast, table = sys.argv[1], Path(sys.argv[2])
    by_change = defaultdict(list)
    print(*(f"{key:>11}" for key in KEYS))
    for row in csv.DictReader(table.read_text().splitlines()):
        command = [stepcast, "predict", str(table.parent / row["trace"]), "--json"]
        forecast = json.loads(subprocess.check_output([*command, "--what-if", row["what_if"]]))
        errors = [forecast[key] / float(row[key]) - 1 for key in KEYS]
        by_change[row["what_if"]].append(errors)
        print(*(f"{each:>+11.1%}" for each in errors), row["what_if"], row["trace"])
    print("\nMean absolute errors")
    for change, rows in by_change.items():
        means = (statistics.mean(map(abs, column)) for column in zip(*rows, strict=True))
        print(*(f"{mean:>11.1%}" for mean in means), change, f"({len(rows)})")


if __name__ == "__main__":
    main()
