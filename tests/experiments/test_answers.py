import pandas as pd
import pytest

from tests.user_files import csv
from tlcore.data.export import to_csv
from tlcore.data.readers import DomainColumns, read_domains, read_table
from tlcore.data.review import holds_review
from tlcore.experiments.results.labelling import AllAnswers, LabelStore, TargetAnswers
from tlcore.experiments.runner import build_task
from tlcore.experiments.settings import OWN, RunSettings

SOURCE = pd.DataFrame({"text": ["a b", "c d"] * 3, "label": ["yes", "no"] * 3, "urgent": ["no", "yes"] * 3})
TARGET = pd.DataFrame({"text": ["a", "b", "c", "c", "d"]})


def answers_of(kept, source=SOURCE, target=TARGET, label="label"):
    tables = [read_table(csv(source), "old.csv"), read_table(csv(target), "new.csv")]
    data, settings = read_domains(tables, DomainColumns(label=label, text="text")), RunSettings(OWN, "auto")
    return TargetAnswers(kept, build_task(settings, data))


@pytest.fixture
def kept():
    answers_of(kept := AllAnswers()).add({0: "yes", 3: "no"}, is_sample=True)
    return kept


def test_labels_follow_their_rows_into_another_upload(kept):
    assert answers_of(kept, SOURCE.assign(more="x")).of_sample(True) == {0: "yes", 3: "no"}
    assert answers_of(kept, target=TARGET.iloc[[4, 2, 3, 1, 0]]).of_sample(True) == {4: "yes", 2: "no"}


def test_in_another_target_they_are_no_random_sample(kept):
    answers = answers_of(kept, target=TARGET[1:])
    assert (answers.of_sample(True), answers.of_sample(False)) == ({}, {2: "no"})


def test_they_answer_no_other_question_and_come_back_with_their_own(kept):
    assert answers_of(kept, label="urgent").all() == {}
    assert answers_of(kept).all() == {0: "yes", 3: "no"}


def test_undoing_a_second_answer_brings_back_the_first(kept):
    answers = answers_of(kept)
    answers.add({0: "no"}, is_sample=False)
    assert answers.all()[0] == "no"
    answers.undo(0, is_sample=False)
    assert answers.all()[0] == "yes"


def test_a_store_brings_back_what_two_tabs_gave_and_holds_no_cell():
    target = TARGET.assign(text=TARGET["text"] + " confidential")
    one, other = (answers_of(AllAnswers(LabelStore()), target=target) for _ in range(2))
    one.add({0: "yes", 1: None, 2: "no"}, is_sample=True)
    other.add({4: "no"}, is_sample=False)
    one.undo(2, is_sample=True)
    later = answers_of(AllAnswers(LabelStore()), target=target)
    assert (later.all(), later.passed(True)) == ({0: "yes", 4: "no"}, [0, 1])
    assert b"confidential" not in LabelStore().path.read_bytes()
    answers_of(AllAnswers(LabelStore())).add({0: "no"}, is_sample=False)
    later.delete()
    assert later.all() == {} and [each.label for each in LabelStore().load()] == ["no"]


def test_a_damaged_store_is_left_alone_and_labelling_goes_on(tmp_path):
    (path := tmp_path / "labels.sqlite").write_bytes(b"damaged" * 99)
    answers = answers_of(kept := AllAnswers(LabelStore(path)))
    answers.add({0: "yes"}, is_sample=False)
    assert answers.all() == {0: "yes"} and kept.store is None and str(path) in kept.failure
    assert path.read_bytes() == b"damaged" * 99


def test_the_downloaded_file_restores_the_labels_and_the_sample_once(kept):
    answers_of(kept).add({2: "yes"}, is_sample=False)
    file = read_table(to_csv(answers_of(kept).table()), "labels.csv")
    answers = answers_of(fresh := AllAnswers())
    assert answers.restore(file) == answers.restore(file) == len(fresh.given) == 3
    assert (answers.of_sample(True), answers.of_sample(False)) == ({0: "yes", 3: "no"}, {2: "yes"})
    assert holds_review(file) and not holds_review(read_table(csv(SOURCE.assign(check="ok")), "old.csv"))
