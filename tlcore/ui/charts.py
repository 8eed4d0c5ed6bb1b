"""Charts and the player on a page. st.plotly_chart would remount on each change, and flicker."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from streamlit.components import v1

from tlcore.player import SCRIPT, STYLE

HEIGHT = 340
ABREAST = 3
LESSON = "course?chapter=negative-transfer"  # where a verdict that transfer hurts leads
_SCRIPT = SCRIPT + Path(__file__).with_name("mount.js").read_text("utf-8")


def chart(figure: Any, key: str, height: int, on_click: Callable[[float, float], None] | None = None) -> None:
    """`on_click` gets the place of a click, in the axes' units."""

    def clicked() -> None:
        for time, x, y in st.session_state[f"chart-{key}"].get("clicks") or ():
            if on_click and time > st.session_state.get(f"last click {key}", 0):
                st.session_state[f"last click {key}"] = time
                on_click(x, y)

    data = {"figure": figure.to_json(validate=False), "height": height, "clickable": bool(on_click)}
    _mount(data, key, height=height, on_clicks_change=clicked)


def player(film: str, name: str, status: str = "", pace: str = "normal") -> None:
    """Play a film, given as JSON. It starts anew when `name` changes. `status` says that more is to come."""
    _mount({"film": film, "id": name, "status": status, "pace": pace, "lesson": LESSON}, "player")


def load_chart_library() -> None:
    """While the visitor reads the controls, so that the first chart need not wait for it."""
    _mount({}, "library", height=1, width=1)


def _mount(data: dict[str, Any], key: str, **options: Any) -> None:
    # Declaring this folder makes Streamlit serve it, so plotly.js comes from the wheel and not from a CDN.
    library = v1.declare_component("plotly", path=Path(plotly.__file__).with_name("package_data"))
    draw = st.components.v2.component(
        "tlcore_chart",
        html='<div class="tlcore"></div>',
        css=STYLE,
        js=_SCRIPT,
        isolate_styles=False,
    )
    draw(data={**data, "library": f"component/{library.name}/plotly.min.js"}, key=f"chart-{key}", **options)


def chart_grid(figures: dict[str, Any]) -> None:
    """Draw figures in rows of up to three, as high as they ask to be. A figure of None takes no place."""
    shown = [(key, figure) for key, figure in figures.items() if figure is not None]
    for first in range(0, len(shown), ABREAST):
        row = shown[first : first + ABREAST]
        height = max(figure.layout.height or HEIGHT for _, figure in row)
        for column, (key, figure) in zip(st.columns(min(max(len(shown), 2), ABREAST)), row, strict=False):
            with column:
                chart(figure, key, height)
