"""python -m tests.benchmarks [name ...]"""

import argparse
import io
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

from tests.benchmarks.measure import MISSED
from tests.benchmarks.page import keep, provenance
from tlcore.errors import InputError

NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
NOT_MEASURED = "**Not measured**: a data set or a program that it needs was missing."
ONLY_WHEN_NAMED = {
    "safety",
    "pretrained",
    "peers",
    "remedies",
    "comparison",
    "rivals",
    "psf_claims",
    "psf_guards",
    "stl_claims",
    "contributions",
}  # they take far longer than the rest together


class Echo(io.StringIO):
    def write(self, text):
        print(text, end="", file=sys.__stdout__, flush=True)
        return super().write(text)


def run(name):
    """Whether it had all that it needs, and met its targets. Either way, its earlier output is replaced."""
    print(f"\n== {name} ==", flush=True)
    origin = provenance(name)  # before the run, during which the code may change
    MISSED.clear()
    try:
        with redirect_stdout(Echo()) as echo:
            import_module(f"tests.benchmarks.bench_{name}").main()
        output = echo.getvalue()
    except (InputError, FileNotFoundError, ModuleNotFoundError) as error:
        if isinstance(error, InputError) and error.setting != "data":
            raise
        print(f"{error}\n`python -m tests.benchmarks.data_sets` fetches the data sets.", flush=True)
        output = NOT_MEASURED
    keep(name, origin, output)
    return output != NOT_MEASURED and not MISSED


def main(arguments=None):
    parser = argparse.ArgumentParser(
        "python -m tests.benchmarks",
        description="Runs the benchmarks, and writes their figures into docs/results.md.",
    )
    parser.add_argument(
        "names",
        nargs="*",
        metavar="name",
        help=f"{', '.join(NAMES)}; only when named: {', '.join(sorted(ONLY_WHEN_NAMED))}",
    )
    options = parser.parse_args(arguments)
    names = options.names or [name for name in NAMES if name not in ONLY_WHEN_NAMED]
    if unknown := set(names) - set(NAMES):
        parser.error(f"there is no benchmark {min(unknown)!r}; choose from {', '.join(NAMES)}")
    if failed := [name for name in names if not run(name)]:
        sys.exit(f"\nA target was missed, or nothing was measured, in: {', '.join(failed)}")


if __name__ == "__main__":
    main()
