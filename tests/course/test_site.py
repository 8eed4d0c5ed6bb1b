"""The exported course's files."""

import math

import pytest

from tlcore.cli import main
from tlcore.course import site
from tlcore.course.contents import TITLES, load_chapter
from tlcore.errors import InputError


@pytest.fixture
def one_chapter(monkeypatch):
    monkeypatch.setattr(site, "chapters_of", lambda track: ["few-labels"])
    monkeypatch.setattr(site, "chapter_data", lambda key, most: {"key": key})


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("key", TITLES)
@pytest.mark.parametrize("most", [20, site.MOST_POSITIONS])
def test_thinned_sliders_keep_their_order_the_start_and_the_answer(key, most):
    sliders = load_chapter(key).sliders
    kept = site.thinned(sliders, most)
    assert math.prod(len(each.values) for each in kept) <= most
    for slider, thin in zip(sliders, kept, strict=True):
        assert slider.start in thin.values and slider.reveal in thin.values
        assert thin.values == [value for value in slider.values if value in thin.values]
    if math.prod(len(each.values) for each in sliders) <= most:
        assert [each.values for each in kept] == [list(each.values) for each in sliders]


def test_equations_and_marks_become_html():
    html = site.as_html(r"$G_t * H_s$ and :small[**a** :blue-background[b]]")
    assert "<math" in html and "<em>" not in html and "$" not in html
    assert '<span class="small"><strong>a</strong> <span class="blue-background">b</span></span>' in html


def test_a_new_export_replaces_the_earlier_one_and_keeps_the_users_files(one_chapter, tmp_path):
    out = tmp_path / "site"
    with pytest.raises(SystemExit, match="0"):
        main(["export", "course", "--out", str(out), "--track", "papers"])
    (out / "CNAME").write_text("mine")
    (first,) = out.glob("course-files-*")
    site.export_course(out)
    (second,) = out.glob("course-files-*")
    assert first != second and second.name in (out / "index.html").read_text("utf-8")
    assert (out / "CNAME").read_text() == "mine"


@pytest.mark.parametrize("where", ["tlcore.course.site.chapter_data", "os.fsync", "pathlib.Path.replace"])
@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
def test_a_failed_export_leaves_the_earlier_one_whole(one_chapter, tmp_path, monkeypatch, where, failure):
    def fail(*arguments):
        raise failure

    site.export_course(tmp_path / "site")
    before = contents(tmp_path / "site")
    monkeypatch.setattr(where, fail)
    with pytest.raises((failure, InputError)):
        site.export_course(tmp_path / "site")
    assert contents(tmp_path / "site") == before


@pytest.mark.parametrize("name", ["index.html", "notes.txt"])
def test_a_folder_or_file_that_it_did_not_write_is_refused(tmp_path, name):
    (tmp_path / name).write_text("mine")
    for out in (tmp_path, tmp_path / name):
        with pytest.raises(InputError, match="not an exported course"):
            site.export_course(out)
    assert contents(tmp_path) == {tmp_path / name: b"mine"}
