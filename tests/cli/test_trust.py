from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tlcore as lab
from tlcore.cli import main


def plants(rows, seed, shift=0.0):
    random = np.random.default_rng(seed)
    kind = random.integers(2, size=rows)
    sizes = random.normal(size=(rows, 3)) + np.outer(kind, [1.5, 1, 0]) + [0, 0, shift]
    return pd.DataFrame(sizes.round(3), columns=["leaf", "stem", "root"]).assign(
        label=np.array(["fern", "moss"])[kind]
    )


@pytest.fixture
def tlcore(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["north", "south", "east"]):
        plants(80, seed).to_csv(f"{name}.csv", index=False)

    def run(line):
        with pytest.raises(SystemExit) as ended:
            main(line.split())
        return ended.value.code, capsys.readouterr().err

    return run


FILES = "classify north.csv south.csv east.csv --out out.csv"
QUICK = f"{FILES} --method pooled-lr"


def test_the_estimate_and_the_confidence_outlive_the_run_and_drift_is_warned_of(tlcore):
    status, messages = tlcore(
        f"{FILES} --target east --save model.tlcore --review review.csv --review-count 5"
    )
    out, model = pd.read_csv("out.csv"), lab.load("model.tlcore")
    assert status == 0 and "Warning" not in messages
    assert "between {:.0%} and {:.0%}".format(*model.accuracy_range_) in messages
    assert out["confidence"].mean() == pytest.approx(model.estimated_accuracy_, abs=1e-5)
    assert model.accuracy_range_[0] < np.mean(out["prediction"] == out["label"]) < model.accuracy_range_[1]
    least_sure = out["confidence"].nsmallest(5).index
    assert pd.read_csv("review.csv")["row"].tolist() == (least_sure + 1).tolist()
    assert model.to_review(5).tolist() == (least_sure + 160).tolist()

    for shift in (0, 4):
        plants(40, 9, shift).to_csv("new.csv", index=False)
        _, messages = tlcore("predict model.tlcore new.csv --out later.csv")
        assert ("Warning: The column" in messages, "Estimated accuracy" in messages) == (
            shift > 0,
            shift == 0,
        )
        confidence = pd.read_csv("later.csv")["confidence"]
        assert (confidence.isna() if shift else confidence.between(0.5, 1)).all()


def test_reviewed_labels_join_the_fit_round_after_round(tlcore):
    tlcore(f"{QUICK} --target east --review first.csv --review-count 6")
    first = pd.read_csv("first.csv")
    assert first.columns.tolist() == ["label", "leaf", "stem", "root", "row", "check"]
    assert first["label"].isna().all()
    first.assign(label=["MOSS ", "fern", "moss", None, None, None]).iloc[::-1].to_csv(
        "first.csv", sep=";", index=False
    )
    status, messages = tlcore(f"{QUICK} --target east --labels first.csv --review second.csv")
    assert status == 0 and "your 3 reviewed rows" in messages
    assert pd.read_csv("out.csv")["prediction"][first["row"][:3] - 1].tolist() == ["moss", "fern", "moss"]
    assert set(pd.read_csv("second.csv")["row"]).isdisjoint(first["row"][:3])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("label", "flags", "message"),
    [
        ("mos", "--target east", "line 2: there is no class 'mos'"),
        ("moss", "--target south", "this is not row"),
        ("", "--target east", "is empty"),
        ("moss", "--target east --review review.csv", "review.csv"),
    ],
)
def test_a_review_that_does_not_fit_is_refused_and_kept(tlcore, label, flags, message):
    tlcore(f"{QUICK} --target east --review review.csv")
    pd.read_csv("review.csv").assign(label=label).to_csv("review.csv", index=False)
    before = Path("review.csv").read_bytes()
    status, messages = tlcore(f"{QUICK} {flags} --labels review.csv")
    assert status != 0 and message in messages
    assert Path("review.csv").read_bytes() == before


@pytest.mark.parametrize("method", ["auto", "pooled-lr"])
def test_a_target_in_other_words_is_warned_of(tlcore, method):
    random = np.random.default_rng(0)

    def texts(topic, moods):
        return [" ".join(f"{topic}{mood}{n}" for n in random.integers(8, size=5)) + " was" for mood in moods]

    moods = ["good", "good", "bad"] * 15
    pd.DataFrame({"label": moods, "text": texts("meal", moods)}).to_csv("meals.csv", index=False)
    pd.DataFrame({"label": None, "text": texts("room", moods)}).to_csv("rooms.csv", index=False)
    _, messages = tlcore(f"classify meals.csv rooms.csv --target rooms --method {method} --out out.csv")
    assert "Warning: Nearly all rows" in messages
    assert "Warning: The target shares few words" in messages
