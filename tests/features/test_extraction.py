import errno
import os
import sqlite3
import subprocess
import sys
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import numpy as np
import pytest
import soxr
from threadpoolctl import threadpool_info, threadpool_limits

from awtsl_core.audio import read_audio
from awtsl_core.blas import one_blas_thread
from awtsl_core.errors import Cancelled, InputError
from awtsl_core.features import extraction, get_extractor
from awtsl_core.features.extraction import DownloadNeeded, asking_before_download, extract
from awtsl_core.loading import load_dataset
from awtsl_core.runtime import store as stores
from awtsl_core.runtime.store import feature_store


class Counting:
    """A quick extractor that counts what it is asked to do."""

    settings = "counting"
    columns = ("spread", "length")
    notice = None

    def __init__(self):
        self.loads, self.clips = 0, []

    def download_notice(self):
        return self.notice

    def load(self):
        self.loads += 1

    def __call__(self, signal):
        self.clips.append(len(signal))
        return np.array([signal.std(), len(signal) if len(signal) != 3200 else np.nan], np.float32)


@pytest.fixture
def counting(monkeypatch):
    extractor = Counting()
    monkeypatch.setattr(extraction, "get_extractor", lambda name: extractor)
    monkeypatch.setattr(extraction, "_in_use", {})
    return extractor


@pytest.fixture
def settled(monkeypatch):
    """Files count as old enough for their times to be trusted."""
    monkeypatch.setattr(extraction, "_SETTLE_SECONDS", 0)


@pytest.fixture
def clips(save, vowel):
    sound = vowel()
    return [save(f"{n}.wav", sound[: 4000 + n]) for n in range(40)]


def python(code, *arguments):
    """Starts another process, with `extract` imported and `paths` set."""
    start = "import os, sys; from awtsl_core.features import extraction; extract = extraction.extract;"
    command = [sys.executable, "-c", f"{start}paths = sys.argv[1:]\n{code}", *arguments]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def stored_sounds():
    with closing(sqlite3.connect(feature_store().path)) as database:
        return database.execute("SELECT count(*) FROM entries WHERE key LIKE 'sound %'").fetchone()[0]


def lengths(extracted):
    return extracted.values[:, 1].astype(int).tolist()


def test_rows_keep_their_order_and_failures_their_reasons(tmp_path, save, vowel):
    (tmp_path / "junk.wav").write_text("junk")
    good = [save(f"{hertz}.wav", vowel(hertz=hertz)) for hertz in (100, 150, 200)]
    reports = []
    paths = [tmp_path / "junk.wav", good[0], save("silent.wav", np.zeros(8000)), good[1], good[2]]
    extracted = extract(paths, "is10", lambda *report: reports.append(report))
    assert extracted.failures == {0: "The file is damaged, or is not audio or video.", 2: "The clip is silent."}
    assert len(extracted.columns) == 1582
    np.testing.assert_array_equal(extracted.values, [get_extractor("is10")(read_audio(path)) for path in good])
    assert reports == sorted(reports) and reports[-1] == (5, 5)


def test_the_rate_of_the_file_is_no_corpus_shift(save, vowel):
    sound = soxr.resample(vowel() + np.random.default_rng(0).normal(0, 0.003, 9600), 16_000, 44_100)
    versions = {44_100: sound, 16_000: soxr.resample(sound, 44_100, 16_000)}
    paths = [save(f"{rate}.wav", signal, rate, subtype="FLOAT") for rate, signal in versions.items()]
    assert np.isclose(*extract(paths, "is10").values, rtol=0.1).mean() > 0.97


def test_the_same_sound_is_extracted_once(counting, save, vowel):
    stereo = np.outer(vowel(), [1, 1])
    paths = [save("a.wav", vowel()), save("b.flac", vowel()), save("c.wav", stereo), save("d.wav", vowel(hertz=200))]
    rows = extract(paths, "any").values.tolist()
    assert rows[0] == rows[1] == rows[2]
    assert len(counting.clips) == 2


def test_reopening_reads_no_file_and_loads_nothing(counting, settled, clips, monkeypatch):
    first = extract(clips, "any")
    monkeypatch.setattr(extraction, "read_audio", None)
    monkeypatch.setattr(extraction, "_loaded", None)
    again = extract(clips, "any")
    assert lengths(again) == lengths(first) == list(range(4000, 4040))
    assert again.columns == first.columns


def test_reopening_does_not_import_opensmile(clips):
    expected = extract(clips[:3], "is09").values.sum()
    code = "print(extract(paths, 'is09').values.sum(), 'opensmile' in sys.modules)"
    assert python(code, *clips[:3]).communicate()[0].split() == [str(expected), "False"]


def test_moved_files_are_not_extracted_again(counting, clips, monkeypatch):
    extract(clips, "any")
    monkeypatch.setattr(extraction, "_loaded", None)
    assert lengths(extract([path.rename(path.with_stem(f"new{path.stem}")) for path in clips], "any"))[-1] == 4039


def test_other_settings_have_their_own_entries(counting, clips):
    extract(clips, "any")
    counting.settings = "another"
    extract(clips, "any")
    assert len(counting.clips) == 80


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps no change time")
def test_a_changed_file_is_extracted_again_even_with_its_old_size_and_time(counting, settled, save, vowel):
    path = save("a.wav", vowel())
    before, old = extract([path], "any"), path.stat()
    while path.stat().st_ctime_ns == old.st_ctime_ns:
        os.utime(save("a.wav", vowel() / 2), ns=(old.st_atime_ns, old.st_mtime_ns))
    assert extract([path], "any").values[0, 0] == pytest.approx(before.values[0, 0] / 2, rel=1e-3)


def test_a_file_changed_within_one_tick_of_the_clock_is_extracted_again(counting, save, vowel, monkeypatch):
    path = save("a.wav", vowel())
    frozen, real = path.stat(), type(path).stat
    monkeypatch.setattr(type(path), "stat", lambda self, **options: frozen if self == path else real(self, **options))
    monkeypatch.setattr(extraction, "_SETTLE_SECONDS", 600)
    before = extract([path], "any")
    assert extract([save("a.wav", vowel() / 2)], "any").values[0, 0] < before.values[0, 0]


def test_cancelling_keeps_the_finished_clips(counting, clips):
    def cancel_soon(done, total):
        if done >= 5:
            raise Cancelled

    with pytest.raises(Cancelled):
        extract(clips, "any", cancel_soon)
    assert 5 <= stored_sounds() == len(counting.clips)
    assert lengths(extract(clips, "any")) == sorted(counting.clips) == list(range(4000, 4040))


def test_a_kill_keeps_the_finished_clips(clips):
    code = "extraction._SAVE_SECONDS = 0; extract(paths, 'is09', lambda done, total: done >= 5 and os._exit(9))"
    with python(code, *clips) as process:
        assert process.wait() == 9
    assert stored_sounds() >= 5
    resumed = extract(clips, "is09").values
    np.testing.assert_array_equal(resumed, [get_extractor("is09")(read_audio(path)) for path in clips])


def test_two_processes_and_two_threads_extract_at_once(clips):
    code = "extraction._SAVE_SECONDS = 0; print(flush=True); print(extract(paths, 'is09').values.sum())"
    others = [python(code, *clips) for _ in range(2)]
    for other in others:
        other.stdout.readline()
    with ThreadPoolExecutor(2) as pool:
        sums = [str(found.values.sum()) for found in pool.map(extract, [clips] * 2, ["is09"] * 2)]
    for other in others:
        with other:
            sums.append(other.stdout.read().strip())
    assert len(set(sums)) == 1 and stored_sounds() == 40


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE entries SET value = zeroblob(9) WHERE rowid % 3 = 0",
        "UPDATE entries SET value = NULL WHERE key LIKE 'columns %'",
        "UPDATE entries SET (value, checksum) = (SELECT value, checksum FROM entries WHERE key > 's') WHERE key > 's'",
        "ALTER TABLE entries DROP COLUMN checksum",
    ],
)
def test_damaged_entries_are_computed_again(counting, settled, clips, damage):
    expected = extract(clips, "any")
    with closing(sqlite3.connect(feature_store().path)) as database, database:
        database.execute(damage)
    found = extract(clips, "any")
    np.testing.assert_array_equal(found.values, expected.values)
    assert found.columns == expected.columns


@pytest.mark.parametrize("seed", range(12))
def test_a_damaged_store_file_never_gives_a_wrong_feature(counting, settled, clips, seed):
    expected, rng = extract(clips, "any").values, np.random.default_rng(seed)
    data = np.fromfile(feature_store().path, np.uint8)
    places = rng.integers(0, (100, 4096, len(data))[seed % 3], 30)
    data[places] = rng.integers(0, 256, len(places))
    data[: len(data) // (1 + (seed > 9))].tofile(feature_store().path)
    np.testing.assert_array_equal(extract(clips, "any").values, expected)


def test_a_store_with_any_byte_of_its_header_damaged_can_be_written_again():
    store = feature_store()
    store.put({"old": b"1"})
    whole = store.path.read_bytes()
    for place in range(16, 60):
        store.path.write_bytes(whole[:place] + b"\x7f" + whole[place + 1 :])
        store.put({"new": b"2"})
        assert store.get(["new"]) == {"new": b"2"}


def test_a_full_disk_is_named_and_loses_nothing(counting, settled, clips, monkeypatch):
    extract(clips[:5], "any")
    connect = sqlite3.connect

    def connect_with_no_room(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA max_page_count = 1")  # it cannot go below the present size
        return database

    with monkeypatch.context() as full:
        full.setattr(sqlite3, "connect", connect_with_no_room)
        with pytest.raises(InputError, match=r"disk is full.*AWTSL_HOME"):
            extract(clips, "any")
    assert stored_sounds() >= 5
    assert lengths(extract(clips, "any")) == list(range(4000, 4040))


def test_a_home_that_cannot_be_made_is_named(counting, clips, monkeypatch):
    monkeypatch.setenv("AWTSL_HOME", str(clips[0]))
    with pytest.raises(InputError, match="AWTSL_HOME"):
        extract(clips, "any")


def test_a_model_that_cannot_be_had_is_an_error_not_forty_skipped_clips(counting, clips):
    def load():
        raise InputError("No network.")

    counting.load = load
    with pytest.raises(InputError, match="No network"):
        extract(clips, "any")


def test_a_download_is_asked_about_only_if_a_clip_needs_it(counting, clips):
    counting.notice = "It needs 290 MB."
    with asking_before_download(), pytest.raises(DownloadNeeded, match="290 MB"):
        extract(clips, "any")
    assert counting.loads == 0
    extract(clips, "any")
    with asking_before_download():
        assert len(extract(clips, "any").values) == 40


def test_overlapping_extractions_load_one_model(clips, monkeypatch):
    made, both = [], threading.Barrier(2)
    monkeypatch.setattr(extraction, "_in_use", {})
    monkeypatch.setattr(extraction, "get_extractor", lambda name: made.append(Counting()) or made[-1])
    with ThreadPoolExecutor(2) as pool:
        halves = pool.map(
            lambda half: extract(half, "any", lambda done, _: done or both.wait(30)), [clips[:20], clips[20:]]
        )
        assert [length for half in halves for length in lengths(half)] == list(range(4000, 4040))
    assert sum(extractor.loads for extractor in made) == 1


def test_blas_is_restored_when_the_last_holder_leaves():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, user_api="blas"):
        before, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert threads() <= {1}
        second.__exit__(None, None, None)
        assert threads() == before


def test_no_paths_give_no_rows(counting):
    assert len(extract([], "any").values) == counting.loads == 0


def test_a_store_in_format_1_opens(counting, home, save):
    entries = {
        "columns cb7414575fd34ce7681c88a277a3b647": b'["spread", "length"]',
        "sound cb7414575fd34ce7681c88a277a3b647 eb0c59d45929b3e8bd867cd7f98bed06": b"v\0\0\x80?\0\0\0@",
    }
    (home / "features").mkdir()
    with closing(sqlite3.connect(home / "features" / "store-v1.sqlite")) as database, database:
        database.execute("CREATE TABLE entries (key TEXT PRIMARY KEY, checksum INTEGER, value BLOB)")
        for key, value in entries.items():
            database.execute("INSERT INTO entries VALUES (?, ?, ?)", (key, zlib.crc32(key.encode() + value), value))
    sawtooth = ((np.arange(8000) % 100 - 50) * 200).astype(np.int16)
    assert extract([save("saw.wav", sawtooth)], "any").values.tolist() == [[1, 2]]
    assert counting.loads == 0


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        (InputError("Not now."), "Not now."),
        (np.array([np.nan, 1]), "Some of the clip's features are not finite numbers."),
    ],
)
def test_a_failure_is_never_stored(counting, settled, clips, monkeypatch, failure, reason):
    def fail(self, signal):
        if isinstance(failure, Exception):
            raise failure
        return failure

    with monkeypatch.context() as failing:
        failing.setattr(Counting, "__call__", fail)
        assert extract(clips, "any").failures == dict.fromkeys(range(40), reason)
    assert stored_sounds() == 0
    assert extract(clips, "any").failures == {}


def test_running_out_of_memory_stops_the_work_and_names_the_clip(counting, clips, monkeypatch):
    monkeypatch.setattr(Counting, "__call__", lambda self, signal: bytearray(2**60))
    with pytest.raises(InputError, match=r"\d\.wav could not be extracted \(memory ran out\)"):
        extract(clips, "any")


def test_a_file_that_could_not_be_read_is_tried_again(counting, clips, tmp_path, monkeypatch):
    opener = type(tmp_path).open

    def busy(path, *arguments, **options):
        if path == clips[0]:
            raise OSError(errno.EIO, "Input/output error")
        return opener(path, *arguments, **options)

    with monkeypatch.context() as failing:
        failing.setattr(type(tmp_path), "open", busy)
        assert len(load_dataset(tmp_path)) == 39
    assert len(load_dataset(tmp_path)) == 40


def test_only_two_long_clips_are_in_memory_however_many_cores(counting, save, vowel, monkeypatch):
    pool, inside, most = ThreadPoolExecutor(5), [], []
    monkeypatch.setattr("awtsl_core.runtime.threads._pool", lambda: (pool, 5))
    everyone = threading.Barrier(5)

    def linger(self, signal):
        inside.append(signal)
        most.append(len(inside))
        with suppress(threading.BrokenBarrierError):
            everyone.wait(0.5)
        inside.pop()
        return np.ones(2, np.float32)

    monkeypatch.setattr(Counting, "__call__", linger)
    with pool:
        extract([save(f"{n}.wav", np.tile(vowel(hertz=100 + n), 105)) for n in range(5)], "any")
    assert len(most) == 5 and max(most) <= 2


def test_an_error_in_a_sound_store_deletes_nothing(home):
    store = feature_store()
    store.put({"kept": b"1"})
    with closing(sqlite3.connect(store.path)) as database, database:
        database.execute("CREATE TRIGGER fail BEFORE INSERT ON entries BEGIN SELECT json('{'); END")
    with pytest.raises(InputError, match="malformed JSON"):
        store.put({"new": b"2"})
    assert store.get(["kept"]) == {"kept": b"1"}


def test_a_damaged_store_is_set_aside(caplog):
    store = feature_store()
    store.put({"old": b"1"})
    store.path.write_bytes(damaged := b"junk" + store.path.read_bytes())
    assert store.get(["old"]) == {}
    [aside] = store.path.parent.glob("*damaged*")
    assert aside.read_bytes() == damaged and aside.name in caplog.text


def test_a_locked_store_says_that_it_waits_and_why(monkeypatch, caplog):
    monkeypatch.setattr("awtsl_core.runtime.store._QUIET_SECONDS", 0.01)
    store = feature_store()
    store.put({"old": b"1"})
    with closing(sqlite3.connect(store.path)) as other, ThreadPoolExecutor(1) as pool:
        other.execute("BEGIN EXCLUSIVE")
        with monkeypatch.context() as impatient:
            impatient.setattr("awtsl_core.runtime.store._MOST_SECONDS", 0.05)
            with pytest.raises(InputError, match=r"Another program has kept .* locked"):
                store.get(["old"])
        waiting = pool.submit(store.get, ["old"])
        assert stores.locked.wait(60)
        other.rollback()
        assert waiting.result() == {"old": b"1"}
    assert "Waiting for the feature store, which another program has locked" in caplog.text
