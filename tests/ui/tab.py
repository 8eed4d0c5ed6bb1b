"""A visitor's tab, without a browser."""

import html
import json
import re
from pathlib import Path

from streamlit.testing.v1 import AppTest

from tlcore.ui.navigation import query_for

APP = Path(__file__).parents[2] / "app.py"


def traces_by_title(figures):
    return {
        html.unescape(re.sub("<[^>]*>", "", figure["layout"]["title"]["text"])): figure["data"]
        for figure in map(json.loads, figures)
    }


class Tab:
    def __init__(self, page="home", **query):
        self.app = AppTest.from_file(APP, default_timeout=120)
        self.go(page, **query)

    def go(self, page, **query):
        self.page = page
        self.app.query_params.clear()
        self.app.query_params.update(query_for(query))
        self.app.switch_page(f"pages/{page}.py")
        return self.refresh()

    def refresh(self):
        self.app.run()
        assert not self.app.exception, "\n".join(
            [self.app.exception[0].message, *self.app.exception[0].stack_trace]
        )
        self.page = self.app.session_state["page"]
        return self

    @property
    def visitor(self):
        return self.app.session_state["visitor"]

    @property
    def stage(self):
        return self.visitor.stages[self.page]

    @property
    def query(self):
        return {name: "".join(value) for name, value in self.app.query_params.items()}

    def control(self, label):
        kinds = (
            "selectbox",
            "multiselect",
            "number_input",
            "toggle",
            "text_input",
            "text_area",
            "button",
            "select_slider",
            "radio",
        )
        alike = [each for kind in kinds for each in self.app.get(kind) if each.label.startswith(label)]
        (found,) = [each for each in alike if each.label == label] or alike
        return found

    def set(self, label, value):
        self.control(label).set_value(value)
        return self.refresh()

    def click(self, label):
        self.control(label).click()
        return self.refresh()

    def upload(self, files, uploader=0):
        """`files` maps names to bytes."""
        widget, files = self.app.file_uploader[uploader], [(n, c, "text/plain") for n, c in files.items()]
        widget.set_value(files if widget.accept_multiple_files else files[0])
        return self.refresh()

    def finish(self):
        """Waits for the page's work, and shows its end."""
        if self.page in self.visitor.stages:
            assert self.stage.job.wait(120)
        assert all(job.wait(120) for job in self.visitor.jobs.values())
        return self.refresh()

    def run(self):
        return self.click("Run").finish()

    def view(self, name):
        (key,) = (key for key in self.app.session_state if key.startswith(f"{self.page} view "))
        self.app.session_state[key] = name
        return self.refresh()

    def _sent(self, field):
        sent = (json.loads(each.proto.json) for each in self.app.get("bidi_component"))
        return [each[field] for each in sent if field in each]

    @property
    def film(self):
        """What the page's player was given, or None."""
        return next(map(json.loads, self._sent("film")), None)

    @property
    def headline(self):
        """The player's numbers at the last step, by their labels."""
        return dict(self.film["headlines"][-1])

    @property
    def views(self):
        return [tab.label for tab in self.app.tabs]

    @property
    def figures(self):
        """As JSON: the player's, and then the page's own."""
        played = self.film["figures"].values() if self.film else ()
        return [*played, *self._sent("figure")]

    @property
    def charts(self):
        """Each chart's traces, by its title."""
        return traces_by_title(self.figures)

    @property
    def more_charts(self):
        """Those that the player keeps folded."""
        return traces_by_title(self.film["more"].values())

    @property
    def tables(self):
        return [each.value for each in self.app.dataframe]

    def text(self, *kinds):
        """As a reader sees it, but for bold and colour marks. The kind "player" is at the last step."""
        kinds = kinds or ("markdown", "caption", "info", "warning", "error", "player")
        found = [each.value for kind in kinds for each in self.app.get(kind)]
        if "player" in kinds and (film := self.film):
            found += [f"{lead} {text}" for lead, text, _ in [*film["sentences"][-1], *film["about"]]]
            found.append(film["caption"])
        return "\n".join(found).replace("\\", "").replace("\u2060", "")
