import shutil

from playwright.sync_api import expect

from benchmarks.browser import ROOT, chart, nudge, scores, settle


def test_the_example_appears_with_its_sliders_and_follows_edits(page, serve, tmp_path):
    file = shutil.copy(ROOT / "examples/subspace_alignment.py", tmp_path / "mine.py")
    url = serve("--method", f"{file}:SubspaceAlignment")
    page.goto(url)
    chart(page, "t-SNE plots").wait_for()
    expect(page.get_by_test_id("stMain").get_by_text("SubspaceAlignment").first).to_be_visible()
    expect(page.get_by_role("slider")).to_have_count(2)
    nudge(page, "Whitening", times=8)
    expect(page.get_by_text("last move")).to_be_visible()
    settle(page)
    moved, source = scores(page), file.read_text()

    def rerun_with(old, new):
        file.write_text(source.replace(old, new))
        page.reload()
        settle(page)

    rerun_with("min(self.n_components,", "min(2,")
    chart(page, "t-SNE plots").wait_for()
    assert scores(page) != moved
    rerun_with("min(self.n_components,", "min(1 / 0,")
    expect(
        page.get_by_text("Your method SubspaceAlignment failed in mine.py, line 18: ZeroDivisionError")
    ).to_be_visible()
    rerun_with("class ", "klass ")
    expect(page.get_by_text("the last version that loaded is used")).to_be_visible()

    (tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    page.goto(f"{url}/?method={tmp_path}/trap.py:Trap")
    expect(page.get_by_text("This link could not be opened")).to_be_visible()
    assert not (tmp_path / "ran").exists()
