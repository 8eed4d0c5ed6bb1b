"""The README and the docs can be followed as written, their links lead somewhere, and their figures agree."""

import re
from importlib import invalidate_caches
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from tests.pipeline.conftest import tlcore  # noqa: F401
from tests.samples import count_domains
from tests.ui.test_method_files import started  # noqa: F401
from tests.user_files import csv, documents, ratings_and_clicks
from tlcore import TransferPipeline, load
from tlcore.course import site
from tlcore.data.builtin.homes import make_homes
from tlcore.features.registry import FEATURES
from tlcore.methods.registry import METHODS, RECOMMENDERS, REGRESSORS
from tlcore.methods.shared.stored import PARTS

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = {page.stem: page for page in [README, *sorted((ROOT / "docs").glob("*.md"))]}
BLOCK = re.compile(r"(?:Save this as\s`(\S+)`:\n\n)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^tlcore (?!download|.*--scheduler)([^#\n]*)", re.MULTILINE)  # those need a network
CHECKS = {}  # by page: what following it must have given


def text_of(page):
    return page.read_text(encoding="utf-8")


def after(name):
    return lambda check: CHECKS.setdefault(name, check)


@after("README")
def a_run_and_a_track_are_saved(names):
    assert "tlcore-player" in text_of(Path("run.html"))
    assert any(Path("site").glob("*/inside-psf.js"))


@after("psf-mstl")
def the_changed_equation_starts_alike_and_ends_apart(names):
    curves = {each.name: each.y for each in names["run"].figures()["accuracy"].data}
    assert curves["This run"][0] == curves["PSF-MSTL"][0]
    assert curves["This run"][-1] != curves["PSF-MSTL"][-1]


@after("experiments")
def the_comparison_gives_a_papers_table(names):
    cells = pd.read_csv("cells.csv")
    assert len(cells.query("error.isna()")) == 40
    assert cells["chosen"].sum() == 24
    assert all(text in text_of(Path("table.tex")) for text in ("ComplementNB", "sailing"))
    assert Path("ranks.svg").stat().st_size
    assert names["work"].table()["error"].isna().all()


@after("predicting")
def the_new_domain_is_labelled(names):
    truth = names["documents"]["label"][names["is_new"]].to_numpy()
    assert (pd.read_csv("labels.csv")["prediction"] == truth).mean() > 0.9
    assert (pd.read_csv("next-labels.csv")["prediction"] == truth[:20]).mean() > 0.9


@after("extending")
def the_new_methods_and_feature_do_their_jobs(names):
    scores = names["moved"].scores
    assert scores["moving-means"]["accuracy"] > scores["pooled-lr"]["accuracy"]
    assert 0.8 < names["priced"].scores["nearest-value"]["interval_coverage"] < 1
    assert names["rated"].scores["item-means"]["rmse"] > 0
    table = pd.read_csv("reviews.csv")
    model = TransferPipeline(method="dam", features="letter triples", target="kitchen")
    model.fit(table["text"], table["label"], domains=table["domain"]).save("letters.tlcore")
    assert load("letters.tlcore").predict(["the coatch and the champeon players"]).tolist() == ["sport"]


@pytest.fixture
def readers_data(tmp_path, monkeypatch):
    """The files and the names that the examples take for the reader's own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)  # as Python does with a script's folder
    ratings, clicks = (
        table.replace({"user": {table["user"].iloc[0]: "ann"}}) for table in ratings_and_clicks()
    )
    homes = make_homes()
    prices = np.where(homes.domains == "west", np.nan, homes.labels)
    for name, table in {
        "reviews": documents().replace("new", "kitchen"),
        "homes": homes.rows.assign(town=homes.domains, price=prices)[::5],
        "ratings": ratings,
        "clicks": clicks,
    }.items():
        Path(f"{name}.csv").write_bytes(csv(table))
    X, y, domains, truth = count_domains()
    source_model = LogisticRegression(max_iter=1000).fit(X[:30], truth[:30])
    yield {
        **{"X": X, "y": y, "domains": [name.replace("target", "kitchen") for name in domains]},
        **{"X_new": X[-5:], "X_target": X[-30:], "shop_model": source_model, "forum_model": source_model},
        **{"ratings": ratings, "clicks": clicks, "pairs": clicks},
    }
    METHODS.pop("moving-means", None)
    REGRESSORS.pop("nearest-value", None)
    RECOMMENDERS.pop("item-means", None)
    FEATURES["text"].pop("letter triples", None)
    PARTS.pop("letter triples", None)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if BLOCK.search(text_of(page))])
def test_a_page_can_be_followed(name, tlcore, started, readers_data, monkeypatch, request):  # noqa: F811
    whole_chapter = site.chapter_data
    monkeypatch.setattr(site, "chapter_data", lambda key, _: whole_chapter(key, 2))  # few slider positions
    for file, language, block in BLOCK.findall(text_of(PAGES[name])):
        if file:
            Path(file).write_text(block, encoding="utf-8")
            invalidate_caches()
        elif language == "python":
            exec(compile(block, name, "exec"), readers_data)
        for command in COMMAND.findall(block):
            if "pretrained" in command:
                request.getfixturevalue("encoders")
            if "--labels" in command:  # the reader fills in a row
                review = pd.read_csv("review.csv", dtype=str)
                review.loc[0, "label"] = "sport"
                review.to_csv("review.csv", index=False)
            tlcore(command)
    if name in CHECKS:
        CHECKS[name](readers_data)


def anchor_of(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


@pytest.mark.parametrize(
    "page", [*PAGES.values(), ROOT / "tests/benchmarks/README.md"], ids=[*PAGES, "benchmarks"]
)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^)#"]*)#?([^)"]*)', text_of(page)):
        linked = page.parent / name if name else page
        assert linked.exists()
        if anchor:
            assert anchor in map(anchor_of, re.findall(r"^#+ (.*)", text_of(linked), re.MULTILINE))


def test_the_readmes_figures_stand_in_the_results_that_they_link():
    sections = re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", text_of(PAGES["results"]), re.MULTILINE)
    figures = {anchor_of(heading): set(re.findall(r"\d+\.\d+", text)) for heading, text in sections}
    quotes = re.findall(r"^(.*results\.md#([\w-]+).*)$", text_of(README), re.MULTILINE)
    assert quotes
    for line, anchor in quotes:
        assert set(re.findall(r"\d+\.\d+", line)) <= figures[anchor]
