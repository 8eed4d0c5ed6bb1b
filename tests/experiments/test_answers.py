import pandas as pd
import pytest

from tests.user_files import csv
from tlcore.data.readers import DomainColumns, read_domains, read_table
from tlcore.experiments.results.labelling import AllAnswers, TargetAnswers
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
