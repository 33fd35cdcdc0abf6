"""Labelling new recordings, from the command line and in Chromium: `python -m benchmarks.labelling`."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from awtsl_core.audio import SAMPLE_RATE, read_audio
from awtsl_core.corpora.library import Library
from benchmarks.browser import ROOT, chart, launch_chromium, new_page, running_app, settle
from benchmarks.timing import corpus, print_table

Row = tuple[str, str, str]


def new_recording(path: Path, seconds: float = 0) -> Path:
    """nEMO's clips with pauses between, or just one. Fresh noise keeps it out of the feature store."""
    rng, clips = np.random.default_rng(), Library().open(corpus("nemo")).clips
    with soundfile.SoundFile(path, "w", SAMPLE_RATE, 1) as file:
        while not file.frames or file.frames < seconds * SAMPLE_RATE:
            signal = np.append(read_audio(clips[rng.integers(len(clips))].path), np.zeros(SAMPLE_RATE * bool(seconds)))
            file.write(signal + 1e-4 * rng.normal(size=len(signal)))
    return path


def predict(*words: object) -> tuple[float, float]:
    """The command's seconds, and its peak memory in GB."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "awtsl_core", "predict", *map(str, words)]
    child = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
    return time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def command_rows(folder: Path, model: Path) -> Iterator[Row]:
    sources, clip = (corpus("emodb"), corpus("ravdess")), folder / "clip.wav"
    predict(*sources, new_recording(clip), "--save-model", model)
    for what, words in (("Emo-DB and RAVDESS", sources), ("a saved model", ("--model", model))):
        taken, peak = np.median([predict(*words, new_recording(clip)) for _ in range(3)], axis=0)
        yield f"`predict`, one clip, from {what}", f"{taken:.2f} s", f"{peak:.2f} GB"
    for minutes in (6, 60):
        taken, peak = predict(*sources, new_recording(folder / "long.wav", 60 * minutes))
        yield f"`predict`, a recording of {minutes} minutes", f"{taken:.0f} s", f"{peak:.2f} GB"


def page_rows(folder: Path, model: Path) -> Iterator[Row]:
    def until(text: str, started: float) -> float:
        page.wait_for_function("text => document.body.textContent.includes(text)", arg=text, polling=10)
        taken = time.perf_counter() - started
        settle(page)
        return taken

    with running_app(folder / "home") as app, launch_chromium() as browser:
        page = new_page(browser)
        page.goto(f"{app.url}/label?label.corpus=")
        page.get_by_role("button", name="Open a model's file").click()
        page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(model)
        until("whisper-small features", 0)
        page.keyboard.press("Escape")
        times = []
        for number in range(1, 7):
            clip, started = new_recording(folder / f"{number}.wav"), time.perf_counter()
            page.get_by_test_id("stMain").locator("input[type=file]").set_input_files(clip)
            times.append(until(f"You have set 0 of {number}", started))
        chart(page, "Probabilities").wait_for()
        yield "The page, a saved model: from choosing a file to its label", f"{statistics.median(times[1:]):.2f} s", ""


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder, model = Path(scratch), Path(scratch, "model.safetensors")
        rows = (row for part in (command_rows, page_rows) for row in part(folder, model))
        print_table("New recordings, Whisper small", ["What", "Time", "Peak memory"], rows)


if __name__ == "__main__":
    main()
