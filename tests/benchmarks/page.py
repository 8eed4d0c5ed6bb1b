"""Writes a benchmark's output into its place in docs/results.md."""

import platform
import re
import subprocess
from itertools import groupby
from pathlib import Path

from joblib import cpu_count

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "results.md"
FIGURES_HEADER = ["| figure | measured |", "|---|---|"]


def hardware():
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return f"{cpu_count()} cores of {named[1] if named else platform.processor()}"


def git(*arguments):
    done = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True)
    return done.stdout.strip()


def commit():
    """The last one that main also has, since a branch's own commits get new names when it is rebased."""
    if not (base := git("merge-base", "HEAD", "main") or git("rev-parse", "--verify", "--quiet", "HEAD")):
        return "an unknown commit"
    code = ["--", "tlcore", "tests/benchmarks/*.py"]
    is_changed = git("diff", "--name-only", base, *code) or git("status", "--porcelain", *code)
    return f"commit {base[:7]}{' with later changes' if is_changed else ''}"


def provenance(name):
    return f"`python -m tests.benchmarks {name}`, at {commit()}, on {hardware()}."


def keep(name, origin, output):
    """Replace what stands between the benchmark's two marks."""
    before, start, rest = PAGE.read_text(encoding="utf-8").partition(f"<!-- {name} -->\n")
    _, end, after = rest.partition("<!-- end -->\n")
    if not end:
        raise LookupError(f"{PAGE.name} needs the lines <!-- {name} --> and <!-- end -->.")
    figures = "\n\n".join([*as_blocks(output), origin])
    PAGE.write_text(f"{before}{start}{figures}\n{end}{after}", encoding="utf-8")


def as_blocks(output):
    """Paragraphs and tables. A run of reported figures gets the header that makes it a table."""
    lines = (" ".join(line.split()) for line in output.splitlines())
    for start, group in groupby(lines, key=lambda line: line and line.startswith("|")):
        block = list(group)
        if start:
            has_header = len(block) > 1 and set(block[1]) <= set("|-: ")
            yield "\n".join(block if has_header else FIGURES_HEADER + block)
        else:
            yield from filter(None, block)
