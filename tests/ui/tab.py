"""A visitor's tab, without a browser."""

import json
from pathlib import Path

from streamlit.testing.v1 import AppTest

from tlcore.ui.navigation import query_for

APP = Path(__file__).parents[2] / "app.py"


class Tab:
    def __init__(self, page="home", **query):
        self.app = AppTest.from_file(APP, default_timeout=120).run()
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
    def playback(self):
        return self.visitor.stages[self.page].playback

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
            assert self.playback.job.wait(120)
            self.playback.pace = float("inf")
            self.playback.shown()
        assert all(job.wait(120) for job in self.visitor.jobs.values())
        return self.refresh()

    def run(self):
        return self.click("Run").finish()

    def view(self, name):
        (key,) = (key for key in self.app.session_state if key.startswith(f"{self.page} view "))
        self.app.session_state[key] = name
        return self.refresh()

    def more_charts(self):
        self.app.session_state["more charts"] = True
        return self.refresh()

    @property
    def views(self):
        return [tab.label for tab in self.app.tabs]

    @property
    def charts(self):
        """Each chart's traces, by its title."""
        sent = (json.loads(each.proto.json) for each in self.app.get("bidi_component"))
        return {each["title"]: json.loads(each["figure"])["data"] for each in sent if "figure" in each}

    @property
    def tables(self):
        return [each.value for each in self.app.dataframe]

    def text(self, *kinds):
        """As a reader sees it, but for bold and colour marks."""
        found = (
            each.value
            for kind in kinds or ("markdown", "caption", "info", "warning", "error")
            for each in self.app.get(kind)
        )
        return "\n".join(found).replace("\\", "").replace("\u2060", "")
