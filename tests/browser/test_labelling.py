from playwright.sync_api import expect

from tests.browser.lab import Tab
from tests.user_files import csv, documents


def test_a_double_click_labels_one_row(tab, tmp_path):
    (tmp_path / "rows.csv").write_bytes(csv(documents()))
    tab.open("data").upload(tmp_path / "rows.csv").click("Predict with AutoTransfer")
    tab.view("Label rows").sees("Random rows")
    for count, pause in enumerate((0, 150, 300), start=1):
        tab.idle().button("sport").click(trial=True)  # waits until it listens
        box = tab.button("sport").bounding_box()
        for _ in range(2):
            tab.page.mouse.click(box["x"] + 9, box["y"] + 9)
            tab.page.wait_for_timeout(pause)
        tab.sees("You have given").page.wait_for_timeout(800)
        expect(tab.idle().page.get_by_text("You have given")).to_contain_text(f"given {count} new")
    # Else the server would keep them, for the next test that uploads these rows.
    tab.click("Delete").click("Delete your 3 labels for good")
    expect(tab.page.get_by_text("You have given")).to_have_count(0)


def test_a_classroom_asks_before_a_reload_erases_labels(browser, classroom, tmp_path):
    (tmp_path / "rows.csv").write_bytes(csv(documents()))
    with Tab(browser, classroom) as tab:
        tab.open("data").upload(tmp_path / "rows.csv").click("Predict with AutoTransfer")
        tab.view("Label rows").sees("Random rows").idle()
        assert not tab.page.evaluate("!!window.onbeforeunload")
        tab.click("sport").sees("You have given").go("Data")
        with tab.page.expect_event("dialog") as asked:
            tab.page.evaluate("setTimeout(() => location.reload())")
        asked.value.dismiss()
        assert asked.value.type == "beforeunload"
        tab.sees("Remove rows.csv")
