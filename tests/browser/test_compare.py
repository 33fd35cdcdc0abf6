import io

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import chart, settle

TWO = "compare.corpus=demo-studio&compare.corpus=demo-room"


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return download.value.path().read_text("utf-8")


def test_the_tables_fill_in_export_and_link_to_explore(page, app_url):
    page.goto(f"{app_url}/compare?{TWO}&compare.method=lda&compare.method=tsdsl")
    expect(page.get_by_text("All 6 trials have ended")).to_be_visible()
    settle(page)
    expect(chart(page, "Gains over normalising")).to_be_visible()
    expect(page.get_by_text("Reconstructed from incomplete sources: TSDSL")).to_be_visible()
    results = pd.read_csv(io.StringIO(downloaded(page, "CSV")))
    first = results[results.source == "demo-studio"].set_index("method")
    scores = ["20.0", *(f"{100 * uar:.1f}" for uar in first.uar)]
    row = page.get_by_role("row", name="demo-studio → demo-room")
    expect(row.get_by_role("cell")).to_have_text(scores)
    for label in ("Markdown", "LaTeX"):
        text = downloaded(page, label)
        assert all(part in text for part in (*scores, "synthetic"))

    with page.context.expect_page() as opened:
        row.get_by_role("link").nth(1).click()
    expect(opened.value.get_by_test_id("stMetricValue").first).to_have_text("20.0")
    expect(opened.value.get_by_test_id("stMetricValue").nth(3)).to_have_text(f"{100 * first.uar['lda']:.1f}")
    opened.value.close()

    page.get_by_role("tab", name="Recall of each emotion").click()
    recalls = page.get_by_role("table", name="Recall (%)").get_by_role("row", name="LDA").get_by_role("cell")
    expect(recalls.first).to_have_text(f"{100 * first.recall_anger['lda']:.1f}")


def test_a_preset_sets_the_papers_experiment_and_survives_a_reload(page, app_url):
    page.goto(f"{app_url}/compare?{TWO}&compare.method=")
    expect(page.get_by_text("All 2 trials have ended")).to_be_visible()
    page.get_by_role("combobox", name="Preset").click()
    page.get_by_role("option", name="AWTSL paper").click()
    for _ in range(2):
        expect(page.get_by_role("heading", name="Compare 10 methods on 2 pairs")).to_be_visible()
        expect(page.get_by_text("protocol holdout").first).to_be_visible()
        expect(page.get_by_text("figures are from other corpora")).to_be_visible()
        expect(page.get_by_role("button", name="Run")).to_be_visible()
        page.reload()
    page.get_by_role("tab", name="As published").click()
    expect(page.get_by_role("row", name="RML → Emo-DB")).to_contain_text("60.29")
