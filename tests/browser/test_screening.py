from playwright.sync_api import expect

SURVEY = "caseid,plan,hours,income\n" + "".join(
    f"{7 * i},{'ab'[i % 2]},{-9 if i % 11 == 0 else 10 + i % 37},"
    f"{9999 if i % 10 == 3 else 20 + 30 * (i % 2) + i % 17}\n"
    for i in range(600)
)


def test_the_form_names_its_findings_and_one_click_drops_the_targets_codes(page, tmp_path):
    (tmp_path / "survey.csv").write_text(SURVEY)
    page.get_by_label("Choose a file").set_input_files(tmp_path / "survey.csv")
    page.get_by_role("button", name="Set up a run").click()
    page.get_by_label("Target", exact=True).select_option("income")

    for words in ("caseid is left out", "hours (-9)", "income seems to hold special codes (9999)"):
        expect(page.locator("#screening")).to_contain_text(words)
    page.get_by_label("Drop the rows that have them").check()
    page.get_by_role("button", name="Run", exact=True).click()

    expect(page.locator(".result")).to_contain_text("60 rows dropped")
