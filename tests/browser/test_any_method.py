from playwright.sync_api import expect


def test_an_installed_method_plays_and_gets_a_verdict(tab):
    tab.open("method", data="synthetic-text", per_domain=40, follow=False)
    tab.page.get_by_role("combobox", name="Method").first.fill("soft-means")
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_role("spinbutton", name="Moves")).to_have_value("30")
    tab.idle().click("Run").finish().sees("Step 29 of 29").click("Back").sees("Step 28 of 29")
    assert tab.points("Objective", 30) == 30
    tab.view("Convergence").sees("Converged.")
