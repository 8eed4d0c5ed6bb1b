"""Records the run that Home plays. After a change to its charts or numbers: `python -m tests.recording`."""

import json

from tlcore.lab import settings_for
from tlcore.player.film import film_of
from tlcore.ui.home import RECORDING, RUN
from tlcore.views import record

TITLES = {  # of the charts on Home
    "rows": "Each dot is a review, coloured by what it truly is",
    "accuracy": "How many of the target's reviews it gets right",
}
PACE = 10  # steps a second: slow enough to read the sentence meanwhile


def home_film():
    film = film_of(record(settings_for("psf", RUN["data"], {})).run)
    charts = film["figures"] | film["more"]
    figures = {name: retitled(charts[name], title) for name, title in TITLES.items()}
    # Home has a sentence of its own, and leaves the finer points to the Power set page.
    sentences = [[]] * (len(film["steps"]) - 1) + [film["sentences"][-1][:1]]
    return film | {
        "figures": figures,
        "more": {},
        "sentences": sentences,
        "about": [],
        "panel": None,
        "caption": "",
        "pace": PACE,
    }


def retitled(chart, title):
    figure = json.loads(chart, parse_float=lambda number: round(float(number), 3))
    figure["layout"]["title"]["text"] = f"<b>{title}</b>"
    figure["layout"].get("meta", {}).pop("picks", None)
    return json.dumps(figure, separators=(",", ":"))


if __name__ == "__main__":
    RECORDING.write_text(json.dumps(home_film(), separators=(",", ":")) + "\n", "utf-8")
