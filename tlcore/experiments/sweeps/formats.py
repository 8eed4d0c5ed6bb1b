"""A sweep's reports as files. Names and titles are users' text, and stay text in each format."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

from tlcore.data.export import to_csv
from tlcore.errors import InputError
from tlcore.experiments.sweeps.report import Report
from tlcore.notes import counted
from tlcore.plots.ranks import RankPanel, rank_diagram

Writer = Callable[[str, Sequence[Report]], bytes]  # from the experiment's title and its reports
LATEX_PREAMBLE = r"% Needs \usepackage[T1]{fontenc} and \usepackage{booktabs,graphicx}."
LATEX_TABLE = r"""
\begin{table}
\centering
\caption{%s}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
%s}
\end{table}
"""


def csv(title: str, reports: Sequence[Report]) -> bytes:
    return to_csv(pd.concat(report.numbers() for report in reports))


def markdown(title: str, reports: Sequence[Report]) -> bytes:
    blocks = [f"**{_markdown(title)}**"]
    for report in reports:
        for table in report.tables():
            cells = table.cells.map(_markdown)
            rule = ["---"] + ["--:"] * (len(cells.columns) - 1)
            rows = [map(_markdown, cells), rule, *cells.mask(table.is_best, "**" + cells + "**").to_numpy()]
            blocks += [_markdown(table.caption), "\n".join(f"| {' | '.join(row)} |" for row in rows)]
    return ("\n\n".join(blocks) + "\n").encode()


def latex(title: str, reports: Sequence[Report]) -> bytes:
    text = LATEX_PREAMBLE
    for report in reports:
        for table in report.tables():
            styled = table.styled().format(_latex).format_index(_latex, axis=1).hide()
            columns = "l".ljust(len(table.cells.columns), "r")
            tabular = styled.to_latex(column_format=columns, hrules=True, convert_css=True)
            caption = f"{title}. {table.caption}" if title[-1:].isalnum() else f"{title} {table.caption}"
            text += LATEX_TABLE % (_latex(caption), tabular)
    return text.encode()


def diagram(title: str, reports: Sequence[Report]) -> bytes:
    panels = [
        RankPanel(
            f"{report.data}: mean rank over {counted(len(report.means.columns), 'task')}",
            dict(report.tests.get("mean_rank", {})),
            *report.rank_note(),
        )
        for report in reports
    ]
    return rank_diagram(panels).encode()


FORMATS: dict[str, tuple[str, Writer]] = {
    ".csv": ("CSV", csv),
    ".md": ("Markdown", markdown),
    ".tex": ("LaTeX", latex),
    ".svg": ("Diagram as SVG", diagram),
}


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in FORMATS:
        message = f"The name of a summary ends in one of {', '.join(FORMATS)}, and {path} does not."
        raise InputError(message, "summary")
    return FORMATS[path.suffix.lower()][1]


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#]|^[-+]", r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    """Escape text. Unlike pandas' own escaping, this knows λ and ±. Chinese is kept, for XeLaTeX."""
    escaped = unicode_to_latex(" ".join(text.split()), unknown_char_warning=False)
    # The end of the row before would take a leading [ or * as its own argument.
    return "{}" + escaped if escaped.startswith(("[", "*")) else escaped
