import re
from urllib.parse import parse_qsl

import pytest

from tests.ui.tab import Tab
from tlcore.course.contents import TITLES, definitions, load_chapter


def revealed(key):
    chapter = load_chapter(key)
    return chapter.scene(**{slider.name: slider.reveal for slider in chapter.sliders})


def links(tab):
    return [each.proto.label for each in tab.app.get("page_link")]


def link(tab, label):
    return next(each.proto for each in tab.app.get("page_link") if each.proto.label.startswith(label))


def test_an_answer_moves_the_sliders_reveals_the_lesson_and_is_remembered():
    tab, chapter = Tab("course"), load_chapter("new-domain")
    assert chapter.takeaway not in tab.text()
    tab.set("Topic words", 0.5)
    assert tab.query == {"chapter": "new-domain", "shift": "0.5"}
    tab.click("It falls everywhere")
    assert tab.control("Topic words").value == 0.9
    assert all(
        words in tab.text() for words in ("Not quite", chapter.takeaway, revealed("new-domain").reading)
    )
    assert tab.set("Topic words", 0.7).click("Next").query == {"chapter": "shifts"}
    assert "Take away" not in tab.text()
    assert tab.click("Back").query == {"chapter": "new-domain", "answer": "2", "shift": "0.7"}
    assert "Right." in tab.click("It falls on the target only").text()


def test_a_track_skips_the_other_chapters_and_a_chapter_outside_it_opens_in_the_whole_course():
    tab = Tab().click("Start the course").refresh()
    assert tab.query == {"chapter": "new-domain", "track": "foundations"}
    assert Tab("course", track="papers", chapter="shifts").click("Next").query["chapter"] == "concepts"
    assert Tab("course", track="papers", chapter="trust").query == {"chapter": "trust"}


@pytest.mark.parametrize("query", [{"chapter": "nowhere"}, {"answer": 7}, {"shift": 0.123}])
def test_a_bad_link_opens_the_first_chapter(query):
    tab = Tab("course", **query)
    assert "ignored" in tab.text("warning")
    assert tab.query == {"chapter": "new-domain"}


def test_play_goes_on_from_the_slider_and_starts_over_at_the_end():
    tab = Tab("course", chapter="inside-psf", update=114).click("Play")
    assert tab.control("Step").value == 120
    assert tab.click("Play").control("Step").value == -3
    assert "update" not in tab.click("Pause").query


@pytest.mark.parametrize("key", TITLES)
def test_a_chapter_is_whole_and_draws_at_the_ends_of_its_sliders(key):
    chapter = load_chapter(key)
    assert set(chapter.terms) <= set(definitions())
    assert all({slider.start, slider.reveal} <= set(slider.values) for slider in chapter.sliders)
    for end in (0, -1):
        assert "nan" not in chapter.scene(**{each.name: each.values[end] for each in chapter.sliders}).reading


@pytest.mark.parametrize(
    ("key", "method", "measure", "shown"),
    [
        ("new-domain", "pooled-lr", "accuracy", "**{:.0%}**"),
        ("concepts", "psf", "accuracy", "**{:.0%}**"),
        ("k1-k2", "psf", "accuracy", "**{:.0%}**"),
        ("trust", "auto", "accuracy", "**{:.0%}**"),
        ("blind-spot", "dam", "accuracy", "**{:.0%}**"),
        ("threshold", "stl", "rmse", "is {:.2f} stars"),
        ("lists", "popularity", "ndcg", "**{:.2f}**"),
    ],
)
def test_the_full_page_gives_the_chapters_figure(key, method, measure, shown):
    scene = revealed(key)
    tab = Tab(scene.link.page, **{**scene.link.query, "view": "Scores"}, lesson=key).finish()
    assert "ignored" not in tab.text()
    assert shown.format(tab.stage.run.scores[method][measure]) in scene.reading
    assert "Back to the chapter" in links(tab)


@pytest.mark.parametrize(
    "moved", [{"chapter": "few-labels", "labels": 5}, {"chapter": "features", "documents": 100}]
)
def test_experiments_gives_the_chapters_figures_and_leads_back_to_its_sliders(moved):
    tab = Tab("course", **moved, answer=1)
    left, reading = tab.query, tab.text()
    tab.go("experiments", **dict(parse_qsl(link(tab, "Open").query_string))).finish()
    assert all(
        f"{share:.0%}" in reading for share in tab.visitor.jobs["experiments"].work.table()["accuracy"][:1]
    )
    assert dict(parse_qsl(link(tab, "Back to the chapter").query_string)) == left


@pytest.mark.parametrize("key", ["inside-psf", "negative-transfer", "adversary", "remedies", "bound"])
def test_the_other_links_are_taken_whole_and_lead_back(key):
    link = revealed(key).link
    settings = {name: value for name, value in link.query.items() if name != "run"}
    tab = Tab(link.page, **settings | {"follow": False}, lesson=key)
    assert "ignored" not in tab.text()
    assert "Back to the chapter" in links(tab)
    assert all(name in tab.query for name in {"against", "reversal", "sources"} & set(link.query))


def test_the_way_back_ends_with_a_change_of_data():
    tab = Tab("power_set", data="synthetic-text", lesson="power-set", follow=False).set("Iterations", 5)
    assert "Back to the chapter" in links(tab)
    tab.set("Data", "digits")
    assert "Back to the chapter" not in links(tab)
    assert "lesson" not in tab.query


@pytest.mark.parametrize(
    ("page", "moved"),
    [
        ("playground", {"chapter": "shifts", "amount": 0.2}),
        ("power_set", {"chapter": "new-domain", "shift": 0.5}),
        ("experiments", {"chapter": "few-labels", "labels": 2}),
    ],
)
def test_the_way_back_outlives_a_reload(page, moved):
    course = Tab("course", **moved, track="practice", answer=1)
    settings = dict(parse_qsl(link(course, "Open").query_string))
    del settings["run" if "run" in settings else "methods"]
    reloaded = Tab(page, **Tab(page, **settings).query)
    assert dict(parse_qsl(link(reloaded, "Back to the chapter").query_string)) == course.query


@pytest.mark.parametrize("key", ["shifts", "reweighting", "label-shift", "alignment"])
def test_the_playground_gives_the_chapters_figure(key):
    scene = revealed(key)
    tab = Tab("playground", **scene.link.query)
    assert "ignored" not in tab.text()
    *_, last = re.findall(r"(\d+%) right", " ".join(tab.charts))
    assert f"**{last}**" in scene.reading


def test_the_playground_keeps_clicks_in_its_link_and_undoes_them():
    tab = Tab("playground").set("Across", 2.0).click("Click there").set("Turn the target", 60)
    assert tab.query == {"edits": '[["Target",2.0,0.0,"blue"]]', "turn": "60"}
    assert "ringed points (1)" in Tab("playground", **tab.query).text()
    assert tab.click("Undo").query == {"turn": "60"}
    assert tab.click("Reset").query == {}


def test_a_slow_browsers_earlier_url_undoes_no_click_but_a_new_url_is_followed():
    tab = Tab("playground", methods=[]).click("Click there")
    earlier = tab.query
    assert "ringed points (2)" in tab.click("Click there").go("playground", **earlier).text()
    assert "ringed points (0)" in tab.go("playground", methods=[], turn=5).text()


@pytest.mark.parametrize("edits", ["x", [["Target", 1e999, 0, "blue"]], [["Moon", 3]], [["Target", 3]] * 61])
def test_the_playground_ignores_clicks_that_it_cannot_have_made(edits):
    tab = Tab("playground", edits=edits)
    assert "ignored" in tab.text("warning")
    assert "ringed points (0)" in tab.text()


def test_the_playground_shows_the_chosen_methods_at_the_chosen_progress_and_moves_a_source():
    tab = Tab("playground", methods=["coral", "dann"], progress=0.5)
    assert {"The sources, moved 50% of the way", "Its hidden layer at epoch 15"} <= set(tab.charts)
    before = tab.charts
    after = tab.set("Move source B", 1.0).charts
    assert [before[name] == after[name] for name in ("Source A", "Source B")] == [True, False]
    assert list(tab.set("Methods", []).charts) == ["Source A", "Source B", "Source C"]
    assert "ignored" not in tab.go("experiments", **dict(parse_qsl(link(tab, "Compare").query_string))).text()


def test_the_glossary_shows_every_term():
    text = Tab("glossary").text()
    assert len(definitions()) > 50
    assert all(f"**{term}.**" in text for term in definitions())


@pytest.mark.parametrize(
    ("sought", "term"), [("lambda", "λ"), (" Beta", "β"), ("λ", "λ"), ("goal, striker", "Alike concept")]
)
def test_the_glossary_finds_a_term_by_any_of_its_words(sought, term):
    text = Tab("glossary").set("Search", sought).text()
    assert [each for each in definitions() if f"**{each}.**" in text] == [term]
