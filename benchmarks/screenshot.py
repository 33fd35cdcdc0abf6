"""Makes the README's picture: `python -m benchmarks.screenshot`. It shows the real corpora in AWTSL_CORPORA."""

from awtsl_core.corpora.library import Library
from awtsl_core.runtime.workspace import workspace
from benchmarks.browser import ROOT, chart, launch_chromium, new_page, running_app, settle
from benchmarks.timing import corpus


def main() -> None:
    for name in {"ravdess", "emodb"} - set(Library().names()):
        Library().add(corpus(name), name)
    with running_app(workspace.home) as app, launch_chromium() as browser:
        page = new_page(browser)
        page.goto(f"{app.url}/?source=ravdess&target=emodb")
        chart(page, "t-SNE plots").wait_for(timeout=600_000)
        settle(page)
        page.screenshot(path=ROOT / "docs" / "explore.png")


if __name__ == "__main__":
    main()
