import numpy as np
import pandas as pd

from tests.ui.tab import Tab
from tests.user_files import csv


def shops(column="rent"):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(240, 2)).round(3), columns=[column, "size"])
    table["label"] = np.where(table["size"] > 0, "open", "closed")
    table["domain"] = np.repeat(["south", "west", "north"], 80)
    table.loc[160:, column] += 9
    table.loc[160:, "label"] = ""
    return csv(table)


def test_the_page_follows_its_controls_and_runs_the_remedy():
    tab = Tab("shift", data="toy", rotation=0.0, shift=0.0).finish()
    assert "No shift was found" in tab.text()
    tab.go("shift", data="toy", rotation=0.0, shift=0.0, first_class_share=0.9).finish()
    assert "looks like label shift" in tab.text()
    tab.click("Run Label shift").finish()
    assert (tab.page, tab.stage.run.settings.method) == ("method", "label-shift")
    assert tab.stage.run.settings.split["first_class_share"] == 0.9


def test_predicts_warning_leads_to_the_column_and_a_second_file_replaces_it():
    tab = Tab("data").upload({"shops.csv": shops()})
    tab.go("predict", method="pooled-lr", run=1).finish()
    assert tab.text("warning").count("far from every source row") == 1
    assert "See what shifted" in [link.proto.label for link in tab.app.get("page_link")]
    assert "moved most is 'rent'" in tab.go("shift").finish().text()
    assert [trace["name"] for trace in tab.charts["rent"]] == ["Sources", "Target"]
    tab.go("data").click("Remove this data").upload({"more.csv": shops("*lease*")})
    assert "moved most is '*lease*'" in tab.go("shift").finish().text()
