from tests.ui.tab import Tab

SMALL = {"data": "synthetic-text", "per_domain": 30, "seeds": 1}


def test_the_defaults_compare_several_methods_on_every_target():
    tab = Tab("experiments", per_domain=20, seeds=1).run()
    summed, by_task = tab.tables
    assert len(summed) == 5 and by_task.shape == (7, 1 + 4 + 4)
    assert "1 seed" in tab.text() and "Friedman" in tab.text()
    assert {"CSV", "Markdown", "LaTeX"} <= {each.label for each in tab.app.get("download_button")}


def test_settings_are_chosen_without_labels_and_shown_beside_the_oracles():
    tab = Tab("experiments", methods=["coral", "svm-s"], in_turn=False, **SMALL)
    summed, choices, _ = tab.set("Choose settings by", "entropy").run().tables
    assert choices["Method"].tolist() == ["CORAL"]
    assert summed["Accuracy"][0] == choices["Accuracy"].item()


def test_tied_cells_are_all_named_as_the_best_and_each_has_its_objective():
    grid = {"mode": "sweep", "method": "psf", "x": "tol", "tol_values": "0, 1e-12", "y": None}
    tab = Tab("experiments", **grid, **SMALL).run()
    assert "Best, tied" in tab.text() and "\n“Tolerance: 0”,   \n“Tolerance: 1e-12”" in tab.text()
    tab.app.session_state["curves"] = True
    assert len(tab.refresh().charts["PSF-MSTL"]) == 2
