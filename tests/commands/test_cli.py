import argparse
import json
import re
import shlex
import subprocess
import sys
import tomllib

import pandas as pd
import pytest
import soundfile

from awtsl_core import Experiment, run
from awtsl_core.cli import main
from awtsl_core.commands.app import app_script, streamlit_arguments
from awtsl_core.corpora.demo import demo_voice
from awtsl_core.corpora.tables import write_table
from awtsl_core.methods import METHOD_NAMES
from awtsl_core.report import repeat


@pytest.fixture
def awtsl(capsys):
    def call(*words):
        assert main([str(word) for word in words]) == 0, capsys.readouterr().err
        output = capsys.readouterr().out
        return json.loads(output) if "--json" in words else output

    return call


@pytest.fixture(autouse=True)
def tables(make_corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "abc":
        write_table(make_corpus(name), tmp_path / f"{name}.csv")
    write_table(make_corpus("u", labels=[""]), tmp_path / "unlabelled.csv")


def predicted(answer):
    return [clip["predicted"] for clip in answer["predictions"]]


def test_run_gives_the_promised_json(awtsl):
    answer = awtsl("run", "a.csv", "b.csv", "--json", "--set", "alpha=0.1", "--set", "max_iter=7")
    assert answer["params"]["alpha"] == 0.1
    assert len(answer["history"]["objective"]) == 7
    assert answer["predictions"][0] | {"predicted": 0, "confidence": 0} == {
        "file": "b0.wav",
        "label": "anger",
        "predicted": 0,
        "confidence": 0,
    }
    right = [clip["label"] == clip["predicted"] for clip in answer["predictions"]]
    assert answer["accuracy"] == pytest.approx(sum(right) / 60)
    assert sum(map(sum, answer["confusion"])) == 60
    assert answer["interval"][0] < answer["uar"] < answer["interval"][1]
    assert (answer["selected_by"], answer["skipped"], len(answer["classes"])) == ("target-labels", [], 5)
    assert min(answer["fit_seconds"], answer["unadapted"]["uar"], answer["within_target"]["uar"]) > 0


def test_run_prints_the_ladder(awtsl):
    text = awtsl("run", "a.csv", "b.csv", "--method", "TSNMF")
    assert text.count("UAR") == 5
    assert "defaults" in text


def test_the_command_the_python_and_the_run_file_repeat_a_run(awtsl, tmp_path, monkeypatch):
    options = "--method tsnmf --set lambda=3 --protocol holdout --seed 5 --emotions anger,fear,sadness --max-clips 30"
    first = awtsl("run", "a.csv", "c.csv", "b.csv", *options.split(), "--save", "run.json", "--json")
    experiment = Experiment(**first["experiment"])
    assert predicted(awtsl(*shlex.split(repeat.command(experiment))[1:], "--json")) == predicted(first)
    names = {"print": lambda _: None}
    exec(repeat.python(experiment), names)
    assert names["result"].predicted.tolist() == predicted(first)
    monkeypatch.chdir(tmp_path.parent)
    assert predicted(awtsl("run", tmp_path / "run.json", "--json")) == predicted(first)


def test_a_replay_on_changed_corpora_says_so(awtsl, make_corpus, tmp_path, capsys):
    awtsl("run", "a.csv", "b.csv", "--save", "run.json")
    write_table(make_corpus("other"), tmp_path / "b.csv")
    assert main(["run", "run.json"]) == 0
    assert "differ" in capsys.readouterr().err


def test_predict_labels_every_clip(awtsl):
    awtsl("predict", "a.csv", "c.csv", "unlabelled.csv", "-o", "out.csv", "--least-certain-first")
    table = pd.read_csv("out.csv")
    assert len(table) == 60
    assert table["confidence"].is_monotonic_increasing
    assert table["confidence"].between(0.2, 1).all()
    answer = awtsl("predict", "a.csv", "b.csv", "--emotions", "anger,fear", "--json")
    assert (answer["method"], answer["uar"], len(answer["predictions"])) == ("selftrain", None, 60)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_an_extracted_table_gives_its_folders_result(awtsl, tmp_path, suffix):
    for corpus in ("studio", "room"):
        for emotion in ("anger", "sadness"):
            (tmp_path / corpus / emotion).mkdir(parents=True)
            for take in range(3):
                soundfile.write(f"{corpus}/{emotion}/{take}.wav", demo_voice(f"demo-{corpus}", 0, emotion, take), 16000)
    (tmp_path / "room" / "anger" / "junk.wav").write_text("junk")
    for corpus in ("studio", "room"):
        assert awtsl("extract", corpus, "-o", f"{corpus}.{suffix}", "--features", "is09", "--json")["features"] == 384
    from_audio = awtsl("run", "studio", "room", "--features", "is09", "--json")
    assert [one["file"] for one in from_audio["skipped"]] == ["anger/junk.wav"]
    assert awtsl("run", f"studio.{suffix}", f"room.{suffix}", "--json")["predictions"] == from_audio["predictions"]
    assert run(Experiment("studio", "room", features="is09")).score.uar == from_audio["uar"]


def test_methods_lists_all_with_their_parameters(awtsl):
    listed = {method["name"]: [param["name"] for param in method["params"]] for method in awtsl("methods", "--json")}
    assert tuple(listed) == METHOD_NAMES
    assert listed["tsnmf"] == ["lambda", "n_components", "max_iter", "tol"]
    assert "beta=auto" in awtsl("methods")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run a.csv missing", "missing"),
        ("run a.csv", "not a run file"),
        ("run a.csv b.csv --set alpha", "NAME=VALUE"),
        ("run a.csv b.csv --set lambda=1", "no parameter 'lambda'"),
        ("run a.csv b.csv --normalize loud", "loud"),
        ("run a.csv b.csv --seed x", "--seed"),
        ("run a.csv a.csv", "same clips"),
        ("run unlabelled.csv b.csv", "at least two labels"),
        ("predict a.csv b.csv -o b.csv", "one of the inputs"),
        ("predict a.csv b.csv -o no/such/out.csv", "does not exist"),
        ("extract a.csv -o out.xls", ".parquet"),
        ("fly", "no command 'fly'"),
        ("--port 99999", "port"),
    ],
)
def test_a_fault_is_one_line_and_status_2(capsys, words, cause):
    assert main(words.split()) == 2
    output, error = capsys.readouterr()
    assert (output, error.count("\n")) == ("", 1)
    assert cause in error


def test_help_imports_no_numerical_library():
    code = "import sys, awtsl_core.cli as c\ntry: c.main(['--help'])\nexcept SystemExit: print('numpy' in sys.modules)"
    output = subprocess.run(
        [sys.executable, "-c", code], cwd=app_script().parent, capture_output=True, text=True
    ).stdout
    assert "predict" in output
    assert output.endswith("False\n")


def test_the_core_never_imports_streamlit_but_to_start_it():
    core = app_script().parent / "awtsl_core"
    importers = [
        path.name for path in core.rglob("*.py") if re.search(r"(import|from) streamlit", path.read_text("utf-8"))
    ]
    assert importers == ["app.py"]


def test_the_app_keeps_to_this_machine_by_default():
    settings = tomllib.loads((app_script().parent / ".streamlit" / "config.toml").read_text())
    assert settings["server"]["address"] == "127.0.0.1"
    assert settings["browser"]["gatherUsageStats"] is settings["server"]["showEmailPrompt"] is False
    hosted = streamlit_arguments(argparse.Namespace(host="0.0.0.0", port=None, no_browser=True, allow_host=[]))
    assert "--browser.serverAddress=localhost" in hosted  # or Streamlit looks this machine's address up on the internet
