"""One HTML file that holds the player and all that it plays, and needs no network."""

import html
import json
from typing import Any

from plotly.offline import get_plotlyjs

from tlcore.experiments.labels import every_setting, labelled_values
from tlcore.experiments.run import Run
from tlcore.experiments.store import default_name
from tlcore.player import SCRIPT, STYLE
from tlcore.player.film import film_of
from tlcore.views import view_of

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'unsafe-inline' 'unsafe-eval' data: blob:">
<title>{title}</title>
<style>
body {{ font: clamp(16px, 1.45vw, 34px) system-ui, sans-serif; margin: 0.5em 1em; }} /* for a projector */
:root {{ color-scheme: light dark; background: Canvas; }}
h1 {{ font-size: 1.3em; margin: 0 0 0.4em; }}
{style}
</style>
<h1>{title}</h1>
<main></main>
<script>{plotly}</script>
<script>
{script}
new {player}(document.querySelector("main")).show({data});
// In a notebook, the frame around this page takes its height.
new ResizeObserver(() => window.frameElement?.setAttribute("height", document.body.offsetHeight + 30))
  .observe(document.body);
</script>
</html>
"""


def run_document(run: Run, pinned: Run | None = None) -> str:
    """Write the page that plays a run, and lists every setting that made it."""
    film = film_of(run, pinned)
    values = every_setting(run.settings)
    usual = {
        name: value for name, value in values.items() if name not in run.settings.flat() and value is not None
    }
    settings = "; ".join(labelled_values(usual, run.settings))
    film["about"].append(
        ("", f"At their defaults: {settings or 'all'}. Made with tlcore {run.versions.get('tlcore')}.", "")
    )
    return document(default_name(run), "Player", film)


def document(title: str, player: str, data: Any) -> str:
    """Write a page on which the JavaScript class `player` shows `data`."""
    return PAGE.format(
        title=html.escape(title),
        style=STYLE,
        plotly=get_plotlyjs(),
        script=SCRIPT,
        player=player,
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),  # no text can end the script
    )


def in_a_frame(page: str) -> str:
    """Wrap a page for a notebook, whose own styles and scripts then stay apart from it."""
    look = 'title="Transfer Lab" width="100%" height="700" style="border: 0"'
    page += "<style>body { font-size: 14px; }</style>"  # not for a projector
    return f'<iframe {look} srcdoc="{html.escape(page)}"></iframe>'


def rows_in_file(run: Run) -> str:
    return f"The file holds some of your data: {view_of(run).holds}. Its warnings may quote cells."
