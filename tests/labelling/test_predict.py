"""`awtsl predict` and `predict`, on what users really bring."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from praatio import textgrid

from awtsl_core import InputError, predict
from awtsl_core.cli import main

FAST = ("--features", "is09")


@pytest.fixture
def refused(capsys):
    def run(*words):
        assert main(["predict", *map(str, words)]) == 2
        return capsys.readouterr().err

    return run


def test_one_recording_gets_every_emotions_probability(awtsl, voices, talk, tmp_path):
    shutil.move(voices / "sadness" / "0-0.wav", tmp_path / "one.wav")
    (row,) = awtsl("predict", voices, tmp_path / "one.wav", *FAST)["predictions"]
    assert (row["file"], row["predicted"]) == ("one.wav", "sadness")
    assert sum(value for key, value in row.items() if key.startswith("p_")) == pytest.approx(1)
    assert row["confidence"] == row["p_sadness"]


def test_every_recording_gets_a_row_whatever_its_name_suggests(awtsl, voices, tmp_path):
    names = ["03a01Fa.wav", "03-01-05-01-01-01-01.wav", "03-02-05-01-01-01-01.wav", "anger/x.wav", "=note.wav"]
    for name, file in zip(names, sorted(voices.rglob("*.wav")), strict=False):
        (tmp_path / "mine" / name).parent.mkdir(exist_ok=True, parents=True)
        shutil.copy(file, tmp_path / "mine" / name)
    (tmp_path / "mine" / "broken.wav").write_bytes(b"not audio")
    awtsl("predict", voices, tmp_path / "mine", *FAST, "-o", tmp_path / "out.csv")
    table = pd.read_csv(tmp_path / "out.csv").set_index("file")
    assert {*table.index} == {*names[:-1], "'=note.wav", "broken.wav"}
    assert table["predicted"].isna().tolist() == table["problem"].notna().tolist() == [False] * 5 + [True]


def test_a_long_recording_is_exported_with_its_times(awtsl, voices, talk, tmp_path):
    files = {option: tmp_path / f"out.{option[2:]}" for option in ("--output", "--audacity", "--textgrid")}
    awtsl("predict", voices, talk[0], *FAST, *(word for pair in files.items() for word in pair))
    table = pd.read_csv(files["--output"])
    assert np.abs(table[["start", "end"]].to_numpy() - talk[1]).max() < 0.45
    assert np.mean(table["predicted"] == ["anger", "sadness", "happiness", "fear"] * 4) > 0.5
    rows = list(zip(table.start, table.end, table.predicted.mask(table.unsure, "unsure"), strict=True))
    assert list(pd.read_csv(files["--audacity"], sep="\t", header=None).itertuples(index=False, name=None)) == rows
    grid = textgrid.openTextgrid(str(files["--textgrid"]), includeEmptyIntervals=False, reportingMode="error")
    assert list(map(tuple, grid.getTier("emotion").entries)) == rows
    assert len(awtsl("predict", voices, talk[0], *FAST, "--no-cut")["predictions"]) == 1


def test_the_targets_own_labels_change_nothing(corpora):
    shuffled = replace(corpora["b"], labels=np.random.default_rng(0).permutation(corpora["b"].labels))
    one, other = (predict(target, corpora["a"]).predictions_table() for target in (corpora["b"], shuffled))
    pd.testing.assert_frame_equal(one, other)


@pytest.mark.parametrize(
    "text",
    [
        "file,label\nb0.wav,fear\nb1.wav,sadness\n",
        "FILE;Emotion\r\nb0.wav;FEAR\r\n\r\nb1.wav; sad\r\nb2.wav;\r\n",
        "What I heard\n\nfile\tlabel\nb1.wav\tsadness\nb0.wav\tfear\nb0.wav\tFear\n",
    ],
)
def test_known_labels_are_kept_however_the_list_was_saved_and_nothing_is_scored(awtsl, tables, tmp_path, text):
    (tmp_path / "known.csv").write_bytes(text.encode())
    answer = awtsl("predict", *tables[:2], "--known", tmp_path / "known.csv")
    known = [(row["file"], row["predicted"], row["confidence"]) for row in answer["predictions"] if row["known"]]
    assert known == [("b0.wav", "fear", 1), ("b1.wav", "sadness", 1)]
    assert answer["uar"] is None
    assert {row["worth_hearing"] for row in answer["predictions"]} == {None, *range(1, 59)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,label\nnone.wav,fear", "fits none"),
        ("file,label\nb0.wav,glee", "not one of anger"),
        ("file,label\nb0.wav,fear\nb0.wav,anger", "a second label"),
        ("file,predicted\nb0.wav,fear", "file and label"),
    ],
)
def test_a_doubtful_known_label_is_refused(refused, tables, tmp_path, text, message):
    (tmp_path / "known.csv").write_text(text)
    assert message in refused(*tables[:2], "--known", tmp_path / "known.csv")


@pytest.mark.parametrize("share", ["fear=0.7", "Fear=70%", "fear=0,7"])
def test_shares_move_the_labels(awtsl, tables, share):
    rows = awtsl("predict", *tables[:2], "--shares", share)["predictions"]
    assert 0.55 < np.mean([row["predicted"] == "fear" for row in rows]) < 0.9


@pytest.mark.parametrize(
    ("share", "message"),
    [("fear", "EMOTION=SHARE"), ("glee=0.5", "glee"), ("fear=70", "from 0 to 1"), ("fear=0.7,anger=0.7", "1.4")],
)
def test_impossible_shares_are_refused(refused, tables, share, message):
    assert message in refused(*tables[:2], "--shares", share)


def test_an_emotion_that_few_pooled_sources_have_is_left_out_unless_it_is_named(make_corpus):
    sources = [make_corpus("a"), make_corpus("b", labels=["anger", "disgust", "fear"])]
    report = predict(make_corpus("c"), sources)
    assert report.labels.classes == ("anger", "disgust", "fear")
    assert "happiness, sadness" in repr(report)
    assert predict(make_corpus("c"), sources, emotions=["anger", "sadness"]).labels.classes == ("anger", "sadness")


def test_with_no_source_named_every_labelled_corpus_is_pooled(awtsl, voices, talk, tmp_path):
    shutil.copytree(voices, tmp_path / "more", ignore=shutil.ignore_patterns("0-*"))
    for folder in (voices, tmp_path / "more"):
        awtsl("corpora", "add", folder)
    assert awtsl("predict", talk[0], *FAST)["experiment"]["source"] == ["voices", "more"]
    assert awtsl("predict", "more", *FAST)["experiment"]["source"] == ["voices"]


def test_a_saved_model_needs_no_source_and_names_its_features_and_terms(awtsl, voices, tmp_path, home):
    model, clip = tmp_path / "mine.safetensors", shutil.move(voices / "sadness" / "0-0.wav", tmp_path / "one.wav")
    (fitted,) = awtsl("predict", voices, clip, *FAST, "--save-model", model)["predictions"]
    shutil.rmtree(voices)
    shutil.rmtree(home / "features")
    (saved,) = awtsl("predict", "--model", model, clip)["predictions"]
    assert (saved["predicted"], saved["confidence"]) == (
        fitted["predicted"],
        pytest.approx(fitted["confidence"], abs=0.1),
    )
    with safetensors.safe_open(model, "numpy") as file:
        about = json.loads(file.metadata()["awtsl"])
    assert (about["format"], about["version"], about["features"]) == ("awtsl-model", 1, "is09")
    assert about["sources"] == [
        {"name": "voices", "clips": "15", "terms": "Its terms are not known here; see its own licence."}
    ]
    assert str(tmp_path).encode() not in model.read_bytes()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "upgrade"),
        ({"format": "other"}, "not a model"),
        ({"classes": ["anger"]}, "damaged"),
        ({"width": 3}, "damaged"),
        ({"sources": 5}, "damaged"),
        ({"features": "evil.py:Extractor"}, "evil.py"),
    ],
)
def test_a_changed_model_is_refused_and_loads_no_code(corpora, talk, tmp_path, monkeypatch, change, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "evil.py").write_text("open('ran', 'w').close()")
    predict(corpora["b"], corpora["a"]).save_model("model")
    with safetensors.safe_open("model", "numpy") as file:
        about = json.loads(file.metadata()["awtsl"]) | change
    safetensors.numpy.save_file(safetensors.numpy.load_file("model"), "changed", {"awtsl": json.dumps(about)})
    with pytest.raises(InputError, match=message):
        predict(talk[0], model="changed")
    assert not (tmp_path / "ran").exists()


def test_a_model_matches_a_tables_columns_by_name(corpora, tmp_path):
    predict(corpora["b"], corpora["a"]).save_model(tmp_path / "model")
    table = pd.DataFrame(corpora["c"].values, columns=corpora["c"].columns)
    one, other = (predict(one, model=tmp_path / "model").labels for one in (table, table.iloc[:, ::-1]))
    assert np.allclose(one.probabilities, other.probabilities)
    assert np.mean(predict(corpora["a"], model=tmp_path / "model").labels.predicted == corpora["a"].labels) > 0.6


def test_no_output_replaces_an_input(refused, voices, talk):
    before = talk[0].read_bytes()
    for option in ("-o", "--audacity", "--textgrid", "--save-model"):
        assert "talk.wav" in refused(voices, talk[0], *FAST, option, talk[0])
    assert talk[0].read_bytes() == before
