"""Results to files that are safe to open, and never half written."""

import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tlcore.errors import InputError
from tlcore.features.cells import stacked

Content = bytes | Iterable[bytes]

# What already has apostrophes before it gets one more, so that reading can always take one off.
_FORMULA = "'*(?:[\\s\u00a0]*[-+=@＝＋－＠]|[\t\r\n])"
_NUMBER = r" *[-+](?:[0-9][0-9.,]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?%? *"
_OTHER_FORMATS = (
    r"\.(tex|md|html?|xml|jsonl?|toml|tsv|xls[xm]?|ods|docx|pdf|png|parquet|feather|sqlite|zip|gz|tlcore)"
)


def to_csv(frame: pd.DataFrame) -> bytes:
    """Write CSV for spreadsheets. Text that one would run as a formula gets a leading apostrophe."""
    header = _escaped(pa.array(map(str, frame.columns), pa.string()))
    # All cells at once, which is several times faster than pandas' own writer.
    cells = _escaped(stacked(frame).combine_chunks().fill_null(""))
    rows = len(frame)
    columns = [cells.slice(place * rows, rows) for place in range(len(header))]
    lines = pc.binary_join_element_wise(*columns, pa.scalar(",", cells.type)).to_pylist() if columns else []
    # A blank that is alone on its line needs quotes to be a row.
    lines = [line or '""' for line in (",".join(header.to_pylist()), *lines)]
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    return "\r\n".join([*lines, ""]).encode("utf-8-sig")


def _escaped(cells: pa.Array) -> pa.Array:
    """Escape formulas, and quote the cells that need it."""
    if (is_formula := _is_formula(cells)).any():
        cells = pc.if_else(is_formula, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)
    needs_quotes = pc.match_substring_regex(cells, '[",\r\n]')
    doubled = pc.replace_substring(cells.filter(needs_quotes), '"', '""')
    quote, nothing = (pa.scalar(text, cells.type) for text in ('"', ""))
    return pc.replace_with_mask(
        cells, needs_quotes, pc.binary_join_element_wise(quote, doubled, quote, nothing)
    )


def unescaped(cells: pd.Series) -> pd.Series:
    """Take off the apostrophes that `to_csv` added, also after a spreadsheet has saved them."""
    if not cells.str.startswith("'").any():
        return cells
    rest = cells.str[1:]
    return cells.mask(cells.str.startswith("'") & _is_formula(pa.array(rest)), rest)


def _is_formula(cells: pa.Array) -> np.ndarray:
    marked = np.array(pc.match_substring_regex(cells, f"^{_FORMULA}"))
    marked[marked] = ~np.array(pc.match_substring_regex(cells.filter(marked), f"^(?:{_NUMBER})$"), bool)
    return marked


def check_csv_name(path: Path) -> None:
    if re.fullmatch(_OTHER_FORMATS, path.suffix, re.IGNORECASE):
        raise InputError(
            f"The table is written as CSV, not as {path.suffix}. Name it {path.stem}.csv.", "out"
        )


def check_writable(path: Path) -> None:
    """Fail now, and not at the end of a long run. Leaves nothing behind."""
    with ExitStack() as cleanup:
        _draft(path, b"", cleanup)


def write_all(contents: Mapping[Path, Content]) -> None:
    """Write files, which afterwards all hold their whole content, or are all as they were."""
    with ExitStack() as cleanup:
        drafts = {path: _draft(path, content, cleanup) for path, content in contents.items()}
        with ExitStack() as undo:  # Windows refuses to replace a file that a spreadsheet has open
            for number, (path, draft) in enumerate(drafts.items(), start=1):
                target = _real(path)
                old = draft.with_suffix(".old")
                with _explaining(path):
                    if not target.exists():
                        undo.callback(target.unlink, missing_ok=True)
                    elif number < len(drafts):  # nothing can fail after the last
                        undo.callback(target.replace(old).replace, target)
                    draft.replace(target)
            undo.pop_all()
        for draft in drafts.values():
            draft.with_suffix(".old").unlink(missing_ok=True)


def _draft(path: Path, content: Content, cleanup: ExitStack) -> Path:
    """Write a hidden file beside `path`, ready to take its place."""
    with _explaining(path):
        target = _real(path)
        if not target.parent.is_dir():
            raise InputError(
                f"Cannot write {path}: there is no folder {target.parent}. Create it first.", "out"
            )
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(
                f"Cannot write {path}: it is a folder, a device or read-only. Name another file.", "out"
            )
        draft = target.with_name(f".{uuid.uuid4().hex}.part")
        with draft.open("xb") as file:
            cleanup.callback(draft.unlink, missing_ok=True)
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
    return draft


def _real(path: Path) -> Path:
    """Resolve links, so that writing goes through them and keeps them."""
    return Path(os.path.realpath(path.expanduser()))


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.", "out") from error
