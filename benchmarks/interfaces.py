"""The command line and the browser, as users meet them: `python -m benchmarks.interfaces`."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import psutil
from playwright.sync_api import Browser, Page

from awtsl_core import Experiment, run
from awtsl_core.runtime.workspace import workspace
from benchmarks.browser import ROOT, chart, launch_chromium, new_page, nudge, running_app, scores, settle
from benchmarks.timing import Race, corpus, print_races, print_table, seconds

#: Times, in the page, from letting go of a slider until the scores and then all three plots have been redrawn.
WATCH = """() => {
  const plots = ['t-SNE plots', 'Confusion matrices', 'Convergence curves'];
  const drawn = (name) => {
    const plot = document.querySelector(`[aria-label="${name}"] .js-plotly-plot`);
    if (!plot?.querySelector('.scatterlayer .trace')) return null;
    return JSON.stringify(plot.data.map((trace) => trace.text ?? trace.y?.at(-1)));
  };
  const cards = () => document.querySelector('.st-key-scores').textContent;
  const before = {cards: cards(), plots: plots.map(drawn)};
  window.timed = new Promise((resolve) => document.addEventListener('pointerup', () => {
    const start = performance.now();
    let scores;
    const look = () => {
      const now = (performance.now() - start) / 1000;
      if (!scores && cards() !== before.cards) scores = now;
      if (scores && plots.every((name, at) => ![null, before.plots[at]].includes(drawn(name)))) resolve([scores, now]);
      else setTimeout(look, 15);
    };
    look();
  }, {once: true, capture: true}));
}"""


def link(source: str, target: str, **more: str) -> str:
    return "/?" + urlencode({"source": source, "target": target, "method": "awtsl", **more})


def drag(page: Page, label: str, share: float) -> list[float]:
    """Let a slider go at this share of its length; the seconds until new scores, and until every plot."""
    slider = page.get_by_test_id("stSlider").filter(has_text=label).first
    track = slider.get_by_role("group").bounding_box()
    thumb = slider.get_by_test_id("stSliderThumbValue").bounding_box()
    assert track and thumb
    height = thumb["y"] + thumb["height"] + 8
    page.mouse.move(thumb["x"] + thumb["width"] / 2, height)
    page.mouse.down()
    page.mouse.move(track["x"] + share * track["width"], height, steps=2)
    page.evaluate(WATCH)
    page.mouse.up()
    times = page.evaluate("window.timed")
    settle(page)
    return times


def browser_races(browser: Browser, source: str, target: str, method: str = "awtsl") -> Iterator[Race]:
    run(Experiment(source, target))  # so that the features are stored
    page = new_page(browser)
    started = time.perf_counter()
    with running_app(workspace.home) as app:
        page.goto(app.url + link(source, target, method=method))
        page.locator(".awtsl-rung.method").wait_for()
        yield "Launch to first scores", time.perf_counter() - started, "", None, "5 s"
        chart(page, "t-SNE plots").wait_for()
        yield "Launch to every plot", time.perf_counter() - started, "", None, ""
        settle(page)
        for what, goals in (("a new setting", ("0.7 s", "1.5 s")), ("a setting already seen", ("0.3 s", ""))):
            times = zip(
                *(
                    drag(page, "α" if method == "awtsl" else "β", share)
                    for share in (0.15, 0.5, 0.22, 0.42, 0.28, 0.58, 0.08)
                ),
                strict=True,
            )
            for part, taken, goal in zip(("scores", "every plot"), times, goals, strict=True):
                yield f"Slider released on {what}: {part}", statistics.median(taken), "", None, goal
    page.context.close()


def command_races() -> Iterator[Race]:
    def awtsl(*words: str, repeats: int = 3) -> float:
        command = [sys.executable, "-m", "awtsl_core", *words]
        return seconds(lambda: subprocess.run(command, cwd=ROOT, check=True, capture_output=True), repeats)

    pair = corpus("ravdess"), corpus("emodb")
    yield "`awtsl --help`", awtsl("--help", repeats=5), "", None, "0.3 s"
    literal = awtsl("run", *pair, "--method", "awtsl-literal")
    yield "`awtsl run`, RAVDESS → Emo-DB", awtsl("run", *pair), "`--method awtsl-literal`", literal, ""
    yield "`awtsl run`, demo voices", awtsl("run", "demo-studio", "demo-room"), "", None, ""
    with TemporaryDirectory() as folder:
        for name in ("table.csv", "table.parquet"):
            yield (
                f"`awtsl extract` RAVDESS to {name}",
                awtsl("extract", pair[0], "-o", str(Path(folder, name))),
                "",
                None,
                "",
            )
        predict = "predict", *pair, "-o", str(Path(folder, "labels.csv"))
        yield "`awtsl predict`, RAVDESS → Emo-DB", awtsl(*predict), "", None, ""


def memory_rows(browser: Browser, moves: int = 500) -> Iterator[tuple[int, str]]:
    """Every move is to a new setting: α sweeps to and fro, and γ steps at each turn."""
    page = new_page(browser)
    with running_app(workspace.home) as app:
        page.goto(app.url + link(corpus("ravdess"), corpus("emodb"), alpha="1e-5", gamma="1e-5"))
        chart(page, "t-SNE plots").wait_for()
        for move in range(1, moves + 1):
            before = page.url
            nudge(page, *(("α", "ArrowLeft" if move // 25 % 2 else "ArrowRight") if move % 25 else ("γ",)))
            page.wait_for_url(lambda url, before=before: url != before)
            page.locator('[data-test-script-state="notRunning"]').wait_for(state="attached")
            if move % 100 == 0:
                yield move, f"{psutil.Process(app.pid).memory_info().rss / 1e6:.0f} MB"
    page.context.close()


def crowd_row(browser: Browser, size: int = 10) -> tuple[str, str]:
    pair = corpus("ravdess"), corpus("emodb")
    alphas = [1e-4, 3e-4, 1e-3, 3e-3, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0][:size]
    expected = [f"{100 * run(Experiment(*pair, params={'alpha': a, 'gamma': 3e-3})).score.uar:.1f}" for a in alphas]
    pages = [new_page(browser) for _ in alphas]
    with running_app(workspace.home) as app:
        for page, alpha in zip(pages, alphas, strict=True):
            page.goto(app.url + link(*pair, alpha=str(alpha)))
            chart(page, "t-SNE plots").wait_for()
        started = time.perf_counter()
        for page in pages:
            nudge(page, "γ")
        for page in pages:
            page.get_by_text("last move").wait_for()
        taken = time.perf_counter() - started
        right = sum(scores(page)[0] == score for page, score in zip(pages, expected, strict=True))
    for page in pages:
        page.context.close()
    return f"{right} of {size}", f"{taken:.1f} s"


def main() -> None:
    print_races("Command line, features stored", command_races())
    with launch_chromium() as browser:
        for source, target in (("ravdess", "emodb"), ("emodb", "ravdess")):
            print_races(f"Chromium, {source} → {target}", browser_races(browser, corpus(source), corpus(target)))
        guided = browser_races(browser, corpus("ravdess"), corpus("emodb"), "awtsl-guided")
        print_races("Chromium, ravdess → emodb, guided AWTSL", guided)
        print_races("Chromium, demo voices", browser_races(browser, "demo-studio", "demo-telephone"))
        print_table(
            "Ten browsers move a slider at once", ["Show Python's score", "Until the last"], [crowd_row(browser)]
        )
        print_table("The server's memory", ["Slider moves", "Resident"], memory_rows(browser))


if __name__ == "__main__":
    main()
