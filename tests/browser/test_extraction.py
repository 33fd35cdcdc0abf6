import re
import sys

import numpy as np
from playwright.sync_api import expect

from awtsl_core.audio import wav_bytes
from awtsl_core.corpora.library import Library
from awtsl_core.corpora.voices import EMOTIONS, Manner, Speaker, speak

# The real app, but each clip is logged, and waits while there are more in the log than the file `allowed` says.
RATIONED_APP = """
import sys, threading, time
from pathlib import Path
from awtsl_core.cli import main
from awtsl_core.features.smile import Smile

folder, extract, lock = Path(sys.argv.pop(1)), Smile.__call__, threading.Lock()

def rationed(self, signal):
    with lock:
        done = (folder / "log").read_text()
        while len(done) >= int((folder / "allowed").read_text() or 0):
            time.sleep(0.05)
        (folder / "log").write_text(done + ".")
    return extract(self, signal)

Smile.__call__ = rationed
main()
"""


def add_corpus(folder, clips, seed):
    rng = np.random.default_rng(seed)
    for number in range(clips):
        emotion = list(EMOTIONS)[number % 5]
        (folder / emotion).mkdir(parents=True, exist_ok=True)
        voice = speak(Speaker(150, 1, Manner()), EMOTIONS[emotion], rng, syllables=2)
        (folder / emotion / f"{number}.wav").write_bytes(wav_bytes(voice))
    return Library().add(folder)


def test_extraction_outlives_the_page_and_can_be_paused(page, serve, home, tmp_path):
    source, target = add_corpus(tmp_path / "first", 60, 1), add_corpus(tmp_path / "second", 60, 2)
    log, allowed = tmp_path / "log", tmp_path / "allowed"
    log.touch()

    def allow(clips):
        allowed.write_text(str(clips))

    def expect_done(clips):
        page.wait_for_function(
            r"""clips => [...document.body.innerText.matchAll(/(\d+) of 60 clips/g)]
                .reduce((sum, match) => sum + Number(match[1]), 0) === clips""",
            arg=clips,
        )

    allow(10)
    url = serve(home=home, command=[sys.executable, "-c", RATIONED_APP, str(tmp_path)])
    page.goto(f"{url}/?source={source}&target={target}&features=is09")
    expect_done(10)
    expect(page.get_by_text(re.compile(r"about \d+ (s|min) left")).first).to_be_visible()

    page.get_by_role("button", name="Reset").click()
    page.get_by_role("link", name="Corpora").click()
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    allow(20)
    while len(log.read_text()) < 20:  # with no page waiting for it
        page.wait_for_timeout(50)
    page.get_by_role("link", name="Explore").click()
    expect_done(20)
    page.reload()
    expect_done(20)

    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("is paused")).to_be_visible()
    allow(1000)
    page.reload()
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("link", name="Source only")).to_be_visible()
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    assert len(log.read_text()) == 120  # no clip was extracted twice
