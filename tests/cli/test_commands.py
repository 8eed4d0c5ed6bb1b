import os
from pathlib import Path

import pandas as pd
import pytest

from tests.user_files import csv, documents, picture_zip, ratings_and_clicks
from tlcore import home
from tlcore.cli import main
from tlcore.experiments.store import RunStore

QUICK = "--method psf --max-iter 5"


@pytest.fixture
def tlcore(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder of sample files; gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)
    ratings, clicks = ratings_and_clicks()
    for name, table in {"docs": documents(), "ratings": ratings, "clicks": clicks}.items():
        Path(f"{name}.csv").write_bytes(csv(table))

    def run(line):
        with pytest.raises(SystemExit) as ended:
            main(line.split())
        return ended.value.code, *capsys.readouterr()

    return run


def read(name):
    return pd.read_csv(name, dtype=str)


@pytest.mark.slow
def test_classify_writes_the_targets_rows_in_order_with_their_own_columns(tlcore):
    status, output, messages = tlcore("classify docs.csv --target NEW --out out.csv --history steps.csv")
    written, target = read("out.csv"), documents(blank=False).query("domain == 'new'")
    assert (status, output) == (0, "")
    assert written[["id", "text"]].to_numpy().tolist() == target[["id", "text"]].to_numpy().tolist()
    assert (written["prediction"] == target["label"].to_numpy()).mean() > 0.6
    assert "Estimated accuracy" in messages
    assert "objective" in read("steps.csv")
    assert RunStore().list()["method"].tolist() == ["auto"]


def test_one_file_a_domain_gives_the_one_tables_predictions(tlcore):
    for name, rows in documents().groupby("domain"):
        Path(f"{name}.tsv").write_bytes(csv(rows.drop(columns="domain").dropna(axis=1), sep="\t"))
    tlcore(f"classify docs.csv --out one.csv {QUICK}")
    tlcore(f"classify first.tsv second.tsv third.tsv new.tsv --target new.tsv --out many.csv {QUICK}")
    assert read("many.csv")["score_sport"].equals(read("one.csv")["score_sport"])


def test_a_labelled_target_is_scored_beside_the_baseline(tlcore):
    _, output, _ = tlcore(f"classify docs.csv --target first --source second --out out.csv {QUICK}")
    assert "PSF-MSTL" in output
    assert "Pooled logistic regression" in output


def test_flags_override_the_guesses(tlcore):
    table = documents().rename(columns={"label": "mine"}).assign(label=["a", "b"] * 80)
    Path("docs.csv").write_bytes(csv(table))
    tlcore(f"classify docs.csv --label-column mine --class-prior sport=3,science=1 --out out.csv {QUICK}")
    assert (read("out.csv")["prediction"] == "sport").mean() > 0.6


def test_classify_takes_a_zip_of_pictures(tlcore):
    Path("pictures.zip").write_bytes(picture_zip())
    assert tlcore("classify pictures.zip --method dam --out out.csv")[0] == 0
    assert read("out.csv")["prediction"].value_counts().to_dict() == {"level": 8, "upright": 8}


def test_recommend_offers_each_user_unrated_items(tlcore):
    status, *_ = tlcore(
        "recommend ratings.csv --unlabeled clicks.csv --top 3 --out out.csv --picks picks.csv"
    )
    written, picks = read("out.csv"), read("picks.csv")
    assert (status, list(written), len(written)) == (0, ["user", "item", "score", "rank", "priority"], 3 * 40)
    assert written.merge(read("ratings.csv")).empty
    assert len(picks.merge(read("clicks.csv"))) == len(picks) > 0


@pytest.mark.slow
def test_recommend_measures_itself_on_request(tlcore):
    _, output, _ = tlcore("recommend ratings.csv --unlabeled clicks.csv --test-share 0.2 --out out.csv")
    assert all(name in output for name in ("sTL", "SVD++", "MF", "RMSE"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("classify missing.csv", "does not exist"),
        ("classify docs.csv --target nowhere", "first, second, third, new"),
        ("classify docs.csv --method magic", "no method 'magic'"),
        ("classify docs.csv --method stl", "recommend"),
        ("classify docs.csv --method psf --k1 -1", "--k1"),
        ("classify docs.csv --method psf --k1 many", "--k1"),
        ("classify docs.csv --method dam --k1 2", "k1"),
        ("classify docs.csv --method psf --class-prior cats=1,dogs=1", "cats"),
        ("classify docs.csv --text-column body", "body"),
        ("classify docs.csv --seed -1", "seed"),
        ("classify docs.csv --encoding nonsense", "nonsense"),
        ("classify docs.csv --history docs.csv", "would be lost"),
        ("classify docs.csv --history nowhere/steps.csv", "nowhere"),
        ("classify docs.csv .", "only tables"),
        ("recommend clicks.csv --method stl", "no ratings"),
        ("recommend ratings.csv --method stl --learning-rate 9", "diverged"),
        ("recommend ratings.csv --test-share 2", "--test-share"),
    ],
)
def test_a_mistake_ends_with_status_2_and_loses_nothing(tlcore, line, message):
    Path("out.csv").write_text("earlier")
    status, _, messages = tlcore(f"{line} --out out.csv")
    assert status == 2
    assert message in messages.partition("Error:")[2]
    assert Path("out.csv").read_text() == "earlier"


@pytest.fixture
def served(monkeypatch):
    """The arguments that Streamlit would get."""
    arguments = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda given, _: arguments.extend(given))
    monkeypatch.setattr(os, "environ", dict(os.environ))
    return arguments


def test_with_no_command_the_dashboard_listens_on_loopback(tlcore, served):
    tlcore("--port 8000")
    assert {"--server.address=localhost", "--server.port=8000"} <= set(served)


def test_a_classroom_beyond_loopback_must_name_its_hosts(tlcore, served):
    assert tlcore("app --classroom --address 0.0.0.0")[0] == 2
    assert not served
    tlcore("app --classroom --address 0.0.0.0 --host lab.example")
    assert {"--server.allowedHosts=lab.example", "--server.maxUploadSize=10"} <= set(served)
    assert os.environ["TLCORE_CLASSROOM"] == "1"


@pytest.mark.parametrize(
    ("flags", "is_classroom"),
    [
        ("", False),
        ("--host localhost", False),
        ("--host lab.example", True),
        ("--address 0.0.0.0 --host lab.example", True),
        ("--host lab.example --no-classroom", False),
    ],
)
def test_beyond_loopback_visitors_are_kept_apart_unless_that_is_turned_off(
    tlcore, served, flags, is_classroom
):
    tlcore(f"app {flags}")
    assert home.is_classroom() == ("--server.maxUploadSize=10" in served) == is_classroom
