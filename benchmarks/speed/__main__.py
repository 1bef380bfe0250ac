"""Measure knarr's speed and size, and print them beside their targets."""

import argparse
import os
import platform
import sys

from benchmarks.speed import calls, first_add, footprint, report

MEASUREMENTS = {
    "write": calls.write,
    "fresh": calls.write_then_find,
    "find": calls.find,
    "context": calls.context,
    "add": first_add.measure,
    "cold": footprint.cold_start,
    "install": footprint.install_size,
    "memory": footprint.idle_memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(MEASUREMENTS)} (default: all)")
    names = parser.parse_args().names or list(MEASUREMENTS)
    if unknown := [name for name in names if name not in MEASUREMENTS]:
        parser.error(f"there is no measurement {unknown[0]!r}; choose from {', '.join(MEASUREMENTS)}")

    # The defaults are what is measured, here and in the commands that this starts.
    for variable in [name for name in os.environ if name.startswith("KNARR_")]:
        del os.environ[variable]
    os.environ["KNARR_CONFIG"] = os.devnull

    rows = []
    for name in names:
        print(f"Measuring {name}…", file=sys.stderr)
        rows += MEASUREMENTS[name]()
    print(f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print(report.table(rows))


main()
