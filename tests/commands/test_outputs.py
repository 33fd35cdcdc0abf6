"""What commands write: never over an input, never half a file, and always as text."""

import csv
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from awtsl_core.audio import wav_bytes
from awtsl_core.cli import main
from awtsl_core.corpora.demo import demo_voice
from awtsl_core.corpora.tables import write_table

posix = pytest.mark.skipif(os.name == "nt", reason="it needs POSIX's limits, links or devices")
QUICK = ["--method", "none", "--features", "is09"]


@pytest.fixture(autouse=True)
def tables(make_corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        write_table(make_corpus(name), tmp_path / f"{name}.csv")


@pytest.fixture
def own():
    """A folder of audio with its list of labels."""
    Path("own").mkdir()
    emotions = ["anger", "sadness"] * 3
    for take, emotion in enumerate(emotions):
        Path(f"own/{take}.wav").write_bytes(wav_bytes(demo_voice("demo-studio", 0, emotion, take)))
    Path("own/labels.csv").write_text("file,label\n" + "".join(f"{n}.wav,{one}\n" for n, one in enumerate(emotions)))


def awtsl(*words, before="", **environment):
    code = f"import sys; from awtsl_core.cli import main; {before}\nsys.exit(main(sys.argv[1:]))"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | environment
    return subprocess.run([sys.executable, "-B", "-c", code, *words], env=environment, capture_output=True)


def assert_refused(capsys, victim, *words):
    before = Path(victim).read_bytes()
    assert main([*map(str, words), str(victim)]) == 2
    assert "one of the inputs" in capsys.readouterr().err
    assert Path(victim).read_bytes() == before


@pytest.mark.parametrize(
    "words",
    [
        "predict mine b.csv -o",
        "run b.csv mine --save",
        "run mine b.csv --report",
        "tune mine b.csv -o",
        "compare mine b.csv -o",
        "extract mine -o",
    ],
)
def test_a_table_is_not_replaced_under_its_added_name(words, capsys):
    main(["corpora", "add", "a.csv", "--name", "mine"])
    assert_refused(capsys, "a.csv", *words.split())


def test_nothing_that_a_run_reads_is_replaced(own, home, capsys):
    main(["corpora", "add", "a.csv", "--name", "mine"])
    assert main(["predict", "own", "own", *QUICK]) == 0
    for victim in ("own/labels.csv", "own/3.wav", home / "corpora.json", home / "features/store-v1.sqlite"):
        assert_refused(capsys, victim, "predict", "own", "own", *QUICK, "-o")
    assert_refused(capsys, "own/3.wav", "predict", "own/labels.csv", "own/labels.csv", *QUICK, "-o")
    Path("model.safetensors").write_bytes(b"weights")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWTSL_WHISPER_DIR", ".")
        assert_refused(capsys, "model.safetensors", "predict", "own", "own", "-o")
    assert main(["run", "a.csv", "b.csv", "--save", "run.json"]) == 0
    assert_refused(capsys, "b.csv", "run", "run.json", "--report")
    assert_refused(capsys, "run.json", "run", "run.json", "--report")


@posix
def test_an_input_is_known_under_any_link(capsys):
    Path("hard.csv").hardlink_to("a.csv")
    Path("soft.csv").symlink_to("a.csv")
    for link in ("hard.csv", "soft.csv"):
        assert_refused(capsys, link, "predict", "a.csv", "b.csv", "-o")


def test_earlier_outputs_among_the_clips_are_replaced(own):
    for _ in range(2):
        assert main(["predict", "own", "own", *QUICK, "-o", "own/predictions.csv"]) == 0
        assert main(["extract", "own", "--features", "is09", "-o", "own/features.csv"]) == 0


def test_two_outputs_cannot_share_a_name(capsys):
    assert main(["run", "a.csv", "b.csv", "--save", "out", "--report", "./out"]) == 2
    assert "two outputs" in capsys.readouterr().err


@posix
@pytest.mark.parametrize(
    "words",
    [
        "predict a.csv b.csv --method none -o out.csv",
        "compare a.csv b.csv --methods pca --workers 1 -o out.md",
        "tune a.csv b.csv --method pca --workers 1 -o out.csv",
        "run a.csv b.csv --method none --report out.html",
        "run a.csv b.csv --method none --save out.json",
        "extract a.csv -o out.parquet",
    ],
)
def test_a_write_that_fails_keeps_the_older_file(words):
    output = Path(words.split()[-1])
    output.write_text("older")
    ended = awtsl(*words.split(), before="import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))")
    assert ended.returncode == 2
    assert f"Cannot write {output}" in ended.stderr.decode()
    assert output.read_text() == "older"
    assert {path.name for path in Path().iterdir()} == {"a.csv", "b.csv", output.name}


@posix
def test_links_permissions_and_devices_survive_a_write():
    Path("private.csv").touch(0o600)
    Path("latest.csv").symlink_to("private.csv")
    assert main(["predict", "a.csv", "b.csv", "-o", "latest.csv"]) == 0
    assert Path("latest.csv").is_symlink()
    assert Path("private.csv").stat().st_mode & 0o777 == 0o600
    piped = awtsl("predict", "a.csv", "b.csv", "-o", "/dev/stdout").stdout
    assert piped.startswith(Path("private.csv").read_bytes()[:30]) and piped.startswith(b"file,")


@pytest.mark.parametrize("name", ["a\r=1+1.wav", "a\r\n=1+1.wav", 'a"\r,@x.wav'])
def test_a_name_with_a_line_break_stays_one_cell(name, make_corpus):
    target = make_corpus("b")
    write_table(replace(target, files=np.array([name, *target.files[1:]], dtype=object)), "b.parquet")
    assert main(["predict", "a.csv", "b.parquet", "-o", "out.csv"]) == 0
    with Path("out.csv").open(newline="", encoding="utf-8") as file:
        assert [row[0] for row in csv.reader(file)] == ["file", name, *target.files[1:]]


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_pipe_with_a_narrow_encoding_gets_the_scores(encoding):
    ended = awtsl("run", "a.csv", "b.csv", PYTHONIOENCODING=encoding)
    assert ended.returncode == 0
    assert ended.stdout.decode().startswith("a → b") and b"UAR" in ended.stdout


def test_the_clips_that_labels_kept_out_are_counted(capsys):
    assert main(["run", "a.csv", "b.csv", "--method", "none", "--emotions", "anger,fear"]) == 0
    assert "24 target clips (not the 36 labelled as other emotions)" in capsys.readouterr().out
