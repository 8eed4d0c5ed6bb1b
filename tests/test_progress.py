from threading import Event

import pytest

from tlcore.progress import Stopped, report, reporting, track, unstoppable


def test_an_inner_loop_fills_its_share_of_the_outer_one():
    heard = []
    with reporting(lambda *progress: heard.append(progress)):
        for _ in track("ab", "outer"):
            list(track("xy", "inner"))
        report("after", 0.5)
    assert list(dict.fromkeys(heard)) == [*(("outer", done) for done in (0, 0.25, 0.5, 0.75)), ("after", 0.5)]


def test_work_stops_at_its_next_report_unless_it_must_not():
    stop = Event()
    done = []
    with pytest.raises(Stopped), reporting(lambda *_: None, stop):
        for item in track("abc", "outer"):
            stop.set()
            with unstoppable():
                done += track(item * 2, "inner")
    assert done == ["a", "a"]
    assert list(track("abc", "with nobody listening")) == ["a", "b", "c"]
