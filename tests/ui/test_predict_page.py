from tests.ui.tab import Tab
from tests.user_files import csv, documents, mixed_table, staff_table
from tlcore.data.export import to_csv
from tlcore.experiments.results.labelling import LabelStore, review_order, sample_order, with_answers
from tlcore.features.pretrained import hub
from tlcore.pipeline.file import to_bytes

SMALL = {"data": "synthetic-text", "per_domain": 20, "max_iter": 3, "k1": 2, "k2": 2}


def predicted(table):
    return Tab("data").upload({"rows.csv": csv(table)}).click("Predict with AutoTransfer").finish()


def test_without_data_it_leads_to_the_upload():
    assert Tab("predict").click("Upload files").page == "data"


def test_from_an_upload_to_labels_and_to_a_model_for_new_rows():
    table, _ = mixed_table()
    tab = predicted(table)
    assert len(tab.control("Method").options) == 6 and "60 rows of south" in tab.text()
    assert "controls have changed" in tab.set("Method", "dam").text()
    trial = tab.click("Predict").finish().stage.trial
    assert tab.tables[0]["prediction"].tolist() == trial.predictions.tolist()

    tab = Tab("predict", mode="saved").upload({"model.tlcore": to_bytes(trial.pipeline.model())})
    assert "fitted for south. It takes the columns age, smoker, remark" in tab.text()
    tab.upload({"new.csv": csv(table[-60:].iloc[:, ::-1])}, uploader=1).finish()
    assert tab.tables[0]["prediction"].tolist() == trial.predictions.tolist()
    tab.upload({"new.csv": csv(table.drop(columns="age"))}, uploader=1).click("Replace it").finish()
    assert "lacks columns that the model needs: 'age'" in tab.text("error")
    assert "not a model" in tab.upload({"other.tlcore": b"text"}).text("error")


def test_labels_outlive_the_vocabulary_and_predict_keeps_a_refit():
    table = documents().assign(id=lambda rows: [f"n{number}" for number in range(len(rows))])
    tab = Tab("data").upload({"rows.csv": csv(table)}).go("predict", method="pooled-lr", run=1).finish()
    tab.view("Label rows").control("Label").set_value(False)
    trial = tab.view("Label rows").stage.trial
    row = int(trial.model.to_review(1)[0])
    assert f"id: n{row}" in tab.text("caption")
    other = next(str(label) for label in trial.model.classes_ if label != trial.model.transduction_[row])
    tab.control(other).click()
    shown = tab.view("Label rows").view("Predictions").tables[0]
    assert shown.columns[:2].tolist() == ["prediction", "text"]
    assert shown[shown["labelled_by"] == "person"][["id", "prediction"]].values.tolist() == [
        [f"n{row}", other]
    ]

    tab.view("Label rows").control("Refit with my labels").click()
    given = tab.view("Label rows").finish().stage.run.settings.given_labels
    assert "Refitted with your 1 label. That changed" in tab.text("success")
    tab.go("data").set("Word pairs", True).go("predict", method="pooled-lr").click("Predict").finish()
    assert tab.stage.run.settings.given_labels == given and "your 1 label" in tab.text("success")
    assert tab.click("Fit without my labels").finish().stage.run.settings.given_labels == ()
    assert "1 label of yours that this run has not learned from" in tab.text("caption")


def test_random_rows_measure_the_fit_and_least_sure_ones_only_teach():
    def answer_keys():
        return {button.key for button in tab.app.button if (button.key or "").startswith("answer-")}

    tab = predicted(documents()).view("Label rows")
    trial = tab.stage.trial
    tab.control("Label").set_value(False)
    tab.view("Label rows")
    first = answer_keys()
    tab.control("sport").click()
    assert not tab.view("Label rows").tables  # hard rows never measure
    assert answer_keys().isdisjoint(first)  # so a second click finds no button
    tab.control("Label").set_value(True)
    for _ in range(3):
        tab.view("Label rows").control("sport").click()
    drawn = sample_order(trial)[:3]
    assert tab.view("Label rows").tables[0]["Share"][0] == (trial.predictions[drawn] == "sport").mean()
    tab.control("Refit with my labels").click()
    refitted = tab.view("Label rows").finish().stage.trial
    assert dict(refitted.settings.given_labels) == dict.fromkeys([*drawn, *review_order(trial, 1)], "sport")
    assert not tab.view("Label rows").tables  # the fit has seen them
    assert refitted.model.class_prior is None  # so few labels would miss the shares
    fifty = dict.fromkeys(range(50), "sport")
    enough = with_answers(refitted.settings, fifty, fifty, trial.model.classes_)
    assert enough.parameters["class_prior"] == {"science": 1, "sport": 51}
    assert "Label rows" not in tab.go("method", method="pooled-lr").run().views


def test_a_goal_and_the_reasons():
    tab = Tab("data").upload({"staff.csv": csv(staff_table().assign(id=[f"p{n}" for n in range(360)]))})
    tab = tab.go("predict", target="sales", goal="f1", positive=">=1 left", run=1).finish()
    assert "The goal, F1, is" in tab.text() and "f1" in tab.stage.run.scores["trees"]
    assert "hours = " in tab.view("Reasons").finish().view("Reasons").text()
    tab.control("Find a row").set_value("p250")
    assert "Row 11 of sales · id: p250" in tab.view("Reasons").text("caption")
    tab.control("Find a row").set_value("p1")
    assert tab.view("Reasons").app.info and not tab.charts


def test_a_page_offers_a_missing_encoder_with_its_terms(monkeypatch):
    monkeypatch.setattr(hub, "is_installed", lambda: True)
    monkeypatch.setattr(hub, "_local", lambda *given: None)
    tab = Tab("data").upload({"rows.csv": csv(documents())})
    assert tab.control("Features").value == "words" and "usually do much better" in tab.text()
    assert "135 MB, licence MIT" in tab.set("Features", "pretrained").text()
    monkeypatch.setenv("TLCORE_CLASSROOM", "1")
    assert "does not have that pretrained encoder" in tab.refresh().text()


def test_pretrained_features_are_the_default_once_at_hand(encoders):
    assert Tab("data").upload({"rows.csv": csv(documents())}).control("Features").value == "pretrained"


def test_concepts_of_pretrained_features_are_shown_by_their_nearest_rows(encoders):
    tab = Tab("power_set", **SMALL, features="pretrained", run=1).finish()
    texts = tab.stage.trial.task.data.rows["text"].str[:200]
    assert tab.view("Concepts").tables[-1]["Target: example 1"].isin(texts[-20:]).all()


def labelling(*more):
    tab = Tab("data").upload({"rows.csv": csv(documents()), **dict(more)})
    return tab.go("predict", method="pooled-lr", run=1, view="Label rows").finish()


def answers_in(tab):
    return tab.visitor.answers_for(tab.visitor.stages["predict"])


def test_labels_outlive_a_reload_until_they_are_deleted_and_their_file_restores_them():
    tab = labelling()
    asked = tab.text("caption")
    for button in ("Skip", "Undo"):
        tab.control(button).click()
        assert (tab.view("Label rows").text("caption") == asked) == (button == "Undo")
    tab.control("sport").click()
    given = answers_in(tab.view("Label rows")).all()
    file = to_csv(answers_in(tab).table())

    tab = labelling()
    assert answers_in(tab).of_sample(True) == given != {}
    tab.control("Delete your 1 label").click()
    assert answers_in(tab.view("Label rows")).all() == {} and LabelStore().load() == []

    tab = labelling(("labels.csv", file))
    assert answers_in(tab).of_sample(True) == given and tab.stage.run.facts.rows == len(documents())
    assert Tab("data").upload({"labels.csv": file}).app.error

    tab.control("Refit with my labels").click()
    assert tab.view("Label rows").finish().app.success
    tab.go("predict", method="svm-s", run=1).finish()
    assert tab.app.info and not tab.app.success


def test_a_classroom_keeps_labels_off_the_disk(monkeypatch):
    monkeypatch.setenv("TLCORE_CLASSROOM", "1")
    tab = labelling()
    tab.control("sport").click()
    assert answers_in(tab.view("Label rows")).all() and not LabelStore().path.exists()


def test_an_uploads_target_is_the_same_on_every_page():
    tab = Tab("data").upload({"staff.csv": csv(staff_table(30))}).set("Target", "it")
    assert tab.go("shift").control("Target").value == tab.go("predict").control("Target").value == "it"
    assert tab.set("Target", "legal").go("data").control("Target").value == "legal"
    assert tab.set("Target", "sales").go("predict").control("Target").value == "sales"
    assert tab.go("shift", target="it").go("data").control("Target").value == "it"
