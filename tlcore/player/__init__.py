"""The player, which moves through a run in a browser: on a page, in a notebook and in a file.

`film.py` turns a run into plain data, `player.js` plays that, and `document.py` puts both into one file.
"""

from pathlib import Path

FOLDER = Path(__file__).parent
SCRIPT = "".join(
    (FOLDER / f"{name}.js").read_text("utf-8")
    for name in ("chart", "chart_files", "player", "row_panel", "scenes")
)
STYLE = (FOLDER / "player.css").read_text("utf-8")
