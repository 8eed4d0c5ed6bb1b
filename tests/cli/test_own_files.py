"""Users' files through `classify`: the roles of their columns, their domains, and the target's labels."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.data.saving import rows_of, workbook, zipped
from tests.user_files import animals, csv, opinions
from tlcore.cli import main


@pytest.fixture
def classify(tmp_path, monkeypatch, capsys):
    """Writes the files and runs the command; gives the predictions, or None, and all that it said."""
    monkeypatch.chdir(tmp_path)

    def run(files, *flags):
        for name, content in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else csv(content))
        with pytest.raises(SystemExit) as ended:
            main(["classify", *files, *flags, "--method", "pooled-lr", "--out", "out.csv"])
        written = None if ended.value.code else pd.read_csv("out.csv", dtype=str, keep_default_na=False)
        return written, "".join(capsys.readouterr())

    return run


def is_right(written, truth):
    return written["prediction"].tolist() == list(truth)


def test_without_a_header_the_label_is_last_unless_the_first_column_fits_too(classify):
    def files(columns):
        return {f"{n}.csv": csv(animals(n)[columns], header=False) for n in (1, 2)}

    written, _ = classify(files(["weight", "coat", "legs", "kind"]))
    assert is_right(written, animals(2).kind)
    written, said = classify(files(["kind", "weight", "coat"]))
    assert written is None
    assert "Candidates: 'column 1' ('cat', 'hen'); 'column 3'" in said and "--label-column" in said


def test_a_measurement_is_no_candidate_for_the_label(classify):
    _, said = classify({f"{n}.csv": animals(n)[["weight"]].assign(age=np.arange(40) % 19) for n in (1, 2)})
    assert "Choose the column that holds the labels" in said and "cut" not in said


def test_naming_the_label_guesses_the_rest_afresh(classify):
    _, said = classify({f"{n}.csv": animals(n) for n in (1, 2)}, "--label-column", "coat")
    assert "features: 3 ('weight', 'legs', 'kind')" in said


def test_categories_and_blanks_are_features_and_no_text(classify):
    table = pd.concat(animals(n).assign(site=f"farm {n}") for n in (1, 2)).reset_index(drop=True)
    table = table.rename(columns={"kind": "label", "coat": "body_cover", "legs": "leg index"}).astype(str)
    table.loc[[3, 9, 50], "weight"] = ["?", "NA", ""]
    written, said = classify({"all.csv": table.assign(tag=[f"t{n}x" for n in range(80)])})
    assert is_right(written, animals(2).kind)
    assert "('weight', 'body_cover', 'leg index')" in said and "3 in 'weight'" in said
    assert "hardly repeat: 'tag'" in said


def test_the_domain_column_is_the_one_with_the_target(classify):
    table = pd.concat(opinions(thing).assign(mood=["calm", "", "cross"] * 8, aisle=thing) for thing in "xyz")
    written, _ = classify({"all.csv": table.assign(mood=table.mood.replace("", "glad"))}, "--target", "Y")
    assert set(written.aisle) == {"y"}
    written, _ = classify({"all.csv": table})
    assert set(written.aisle) == {"z"}
    written, said = classify({"all.csv": table.assign(mood=table.mood.replace("", "glad"))})
    assert written is None and "'mood' (" in said and "'aisle' (" in said


@pytest.mark.parametrize("marks", [["chat", "poule"], ["?", "?"], ["later", "later"]])
def test_a_target_whose_labels_match_no_sources_gets_a_warning_and_no_score(classify, marks):
    files = {"a.csv": animals(1), "b.csv": animals(2).assign(kind=marks * 20)}
    written, said = classify(files, "--label-column", "kind")
    assert is_right(written, animals(2).kind)
    assert "Warning: The target's labels" in said and "Accuracy is unknown" in said


def test_a_marker_among_the_targets_labels_is_no_class(classify):
    partly = animals(2).assign(kind=["cat", "hen", *["-1"] * 38])
    written, said = classify({"a.csv": animals(1), "b.csv": partly}, "--label-column", "kind")
    assert is_right(written, animals(2).kind) and "'-1' match none" in said


@pytest.mark.parametrize("marker", ["???", "n.a.", "No label"])
def test_a_marker_is_no_class_even_if_a_source_has_it_once(classify, marker):
    source, partly = animals(1), animals(2).assign(kind=["cat", "hen", *[marker] * 38])
    source.loc[7, "kind"] = marker
    written, said = classify({"a.csv": source, "b.csv": partly}, "--label-column", "kind")
    assert list(written.filter(like="score_")) == ["score_cat", "score_hen"]
    assert "learns from its 2 labels, and 38 rows are left" in said


def test_a_flag_sets_a_columns_kind_and_the_target_may_be_spaced_in_any_way(classify):
    table = pd.concat(animals(n).assign(site=f"farm  {n}") for n in (1, 2))
    flags = "--label-column", "kind", "--target", "Farm  1", "--kind"
    written, said = classify({"all.csv": table}, *flags, "Weight=id")
    assert set(written.site) == {"farm  1"} and "features: 2 ('coat', 'legs')" in said
    assert "must be one of 'number'" in classify({"all.csv": table}, *flags, "legs=limb")[1]


def test_a_file_of_markers_is_the_default_target(classify):
    files = {"new.csv": opinions("cup").assign(label="?"), "old.csv": opinions("pen")}
    assert "From old to new." in classify(files)[1]


def test_each_files_columns_get_their_roles_on_their_own(classify):
    sheet = opinions("cup").set_axis(["Remark", "Polarity"], axis=1).reset_index(names="No")
    files = {
        "pens.txt": csv(opinions("pen"), sep="\t", header=False),
        "hats.csv": csv(opinions("hat").iloc[:, ::-1], header=False),
        "cups.xlsx": workbook(data=[["June"], [], *rows_of(sheet)]),
        "new.txt": "\n".join(
            opinions("map").text.str.replace(" is", ", is", n=1) + [",", ", yes, it is"] * 12
        ).encode(),
    }
    written, said = classify(files)
    assert "From pens, hats, cups to new." in said and is_right(written, opinions("map").label)


def test_options_and_roles_for_one_file(classify):
    numbered = {"poor": 0, "fine": 1}
    other = opinions("hat").replace(numbered).set_axis(["said", "liked"], axis=1)
    files = {"a.csv": opinions("pen").replace(numbered), "b.csv": csv(other, sep="~")}
    own = ["separator=~", "header=yes", "label-column=liked", "domain-name=hats"]
    _, said = classify(files, *(part for each in own for part in ("--file-option", "b.csv", each)))
    assert "From a to hats." in said and "1.0000" in said
    assert "NAME=VALUE" in classify(files, "--file-option", "b.csv", "colour=red")[1]
    assert (
        "not one of the files"
        in classify({"a.csv": files["a.csv"]}, "--file-option", "b.csv", "header=no")[1]
    )


def test_folders_name_the_domains_of_files_with_one_name(classify):
    files = {f"{thing}/data.csv": csv(opinions(thing)) for thing in ("pen", "hat", "cup")}
    assert "From pen, cup to hat." in classify(files, "--target", "hat/data.csv")[1]
    assert "From cup, hat to pen." in classify({"all.zip": zipped(files)})[1]


def test_a_dot_in_the_targets_name_is_no_extension(classify):
    table = pd.concat(opinions("pen").assign(domain=name) for name in ("shop", "Shop.fr", "v2"))
    assert set(classify({"all.csv": table}, "--target", "shop.fr")[0].domain) == {"Shop.fr"}
    assert "no domain 'v2.1'" in classify({"all.csv": table}, "--target", "v2.1")[1]
    files = {"v2.csv": opinions("pen"), "v2.1.csv": opinions("hat"), "v3.csv": opinions("cup")}
    assert "to v2.1." in classify(files, "--target", "V2.1")[1]


def test_cutting_stars_drops_no_target_row_and_scores_only_the_others(classify):
    def stars(thing):
        return opinions(thing).assign(label=[1, 5, 2, 4, 3, 3] * 4)

    files = {"a.csv": stars("pen").assign(label=[1, 5, 2, 4] * 5 + [3] * 4), "b.csv": stars("hat")}
    written, said = classify(files, "--cuts", "2", "4")
    assert is_right(written, ["low", "high"] * 12) and said.count("1.0000") == 4


def test_svmlight_files_of_different_widths(classify):
    lines = [f"1 1:1.{n}\n-1 1:-1.{n} 2:1.{n}\n" for n in range(15)]
    files = {"a.svm": "".join([*lines, "1 1:1 3:2"]).encode(), "b.svm": "".join(lines[:5]).encode()}
    assert is_right(classify(files)[0], ["1", "-1"] * 5)


@pytest.mark.parametrize(
    ("names", "flags", "words"),
    [
        (["adult-train.csv", "adult-test.csv"], [], "label: column 15; features: 14"),
        (["mushrooms.csv"], [], "Candidates: 'type' ('e', 'p')"),
        (["mushrooms.csv"], ["--label-column", "type", "--domain-column", "habitat"], "Wrote"),
        (["penguins.csv"], ["--label-column", "species", "--target", "Dream"], "Wrote 124"),
        (["segment-challenge.arff", "segment-test.arff"], [], "label: class; features: 19"),
        (["winequality-red.csv", "winequality-white.csv"], ["--cuts", "5", "7"], "Wrote 4,898"),
    ],
)
def test_real_tables(classify, real_data, names, flags, words):
    assert words in classify({name: real_data(f"tables/{name}").read_bytes() for name in names}, *flags)[1]
