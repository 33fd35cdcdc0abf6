"""A user's own extractor, and encoders from Hugging Face."""

import json
import os
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
import soundfile

from awtsl_core import InputError, load_dataset
from awtsl_core.cli import main
from awtsl_core.runtime.workspace import workspace

MODEL = "facebook/wav2vec2-base-960h"
LEVELS = """
import numpy as np
class Levels:
    def __call__(self, signal):
        print("extracting")
        return [signal.std(), 1 * len(signal)]
"""
needs_the_extra = pytest.mark.skipif(
    not (os.environ.get("CI") or (find_spec("torch") and find_spec("transformers"))),
    reason="the extra hf is not installed",
)


@pytest.fixture
def clips(tmp_path):
    (folder := tmp_path / "clips").mkdir()
    for number, seconds in enumerate((0.5, 1.25)):
        soundfile.write(
            folder / f"{number}.wav", np.random.default_rng(number).normal(0, 0.1, int(16000 * seconds)), 16000
        )
    return folder


def test_an_extractor_is_stored_until_it_is_edited(clips, tmp_path, capsys):
    def lengths():
        workspace.cache.clear()
        assert (
            main(["extract", str(clips), "--features", f"{file}:Levels", "-o", str(tmp_path / "t.csv"), "--json"]) == 0
        )
        printed = capsys.readouterr()
        assert json.loads(printed.out)["features"] == 2
        return pd.read_csv(tmp_path / "t.csv")["levels_1"].tolist(), "extracting" in printed.err

    (file := tmp_path / "levels.py").write_text(LEVELS)
    assert [lengths(), lengths()] == [([8000, 20000], True), ([8000, 20000], False)]
    file.write_text(LEVELS.replace("1 *", "2 *"))
    assert lengths() == ([16000, 40000], True)


@pytest.mark.parametrize(
    ("extractor", "message"),
    [
        (lambda signal: signal[::4000], r"gave \d numbers, where every clip needs 4. The clip was \d.wav"),
        (lambda signal: signal.reshape(10, -1), "one vector for a clip"),
        (lambda signal: [signal[15999]], r"failed in test_own_features.py, line \d+: IndexError.*The clip was 0.wav"),
    ],
)
def test_a_fault_in_it_is_theirs_and_skips_no_clip_in_silence(extractor, message, clips):
    with pytest.raises(InputError, match=f"Your extractor .*{message}"):
        load_dataset(clips, extractor)


def test_without_the_extra_the_message_says_what_to_install(clips, tmp_path, monkeypatch):
    monkeypatch.setattr("awtsl_core.features.hugging_face.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install \"\.\[hf\]\""):
        load_dataset(clips, "hf:nobody/nothing")


def pooled(states, layers, frames=None):
    frames = [states[layer][0, :frames].numpy() for layer in layers]
    return np.concatenate(
        [((x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)).mean(0) for x in frames]
    )


@needs_the_extra
def test_wav2vec2_gives_the_chosen_layers_of_the_whole_model(clips):
    import torch
    from transformers import AutoFeatureExtractor, AutoModel

    usual, chosen = (load_dataset(clips, f"hf:{MODEL}{layers}") for layers in ("", ":0,11-12"))
    assert (usual.columns[0], usual.columns[-1]) == ("layer3_0", "layer6_767")
    inputs = AutoFeatureExtractor.from_pretrained(MODEL)(
        soundfile.read(clips / "1.wav")[0], sampling_rate=16000, return_tensors="pt"
    )
    with torch.inference_mode():
        states = AutoModel.from_pretrained(MODEL)(**inputs, output_hidden_states=True).hidden_states
    np.testing.assert_allclose(usual.values[1], pooled(states, range(3, 7)), atol=1e-3)
    np.testing.assert_allclose(chosen.values[1], pooled(states, (0, 11, 12)), atol=1e-3)
    with pytest.raises(InputError, match="has layers 0 to 12"):
        load_dataset(clips, f"hf:{MODEL}:13")


@needs_the_extra
def test_an_encoder_decoders_padding_is_not_averaged_and_a_long_clip_goes_in_parts(clips, tmp_path):
    import torch
    from transformers import WhisperConfig, WhisperFeatureExtractor, WhisperModel

    sizes = {"d_model": 12, "encoder_layers": 4, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    model, prepare = WhisperModel(WhisperConfig(**sizes)).eval(), WhisperFeatureExtractor()
    for part in (model, prepare):
        part.save_pretrained(tmp_path / "me/tiny")
    signal = soundfile.read(clips / "0.wav")[0]
    soundfile.write(clips / "2.wav", np.tile(signal, 70), 16000)
    workspace.chosen_model_folder = str(tmp_path)
    found = load_dataset(clips, "hf:me/tiny").values
    with torch.inference_mode():
        states = model.encoder(**prepare(signal, sampling_rate=16000, return_tensors="pt"), output_hidden_states=True)
    np.testing.assert_allclose(found[0], pooled(states.hidden_states, (1, 2), 25), atol=1e-4)
    assert found.shape == (3, 24)


@needs_the_extra
def test_a_models_own_code_is_never_run(clips, tmp_path, monkeypatch):
    (folder := tmp_path / "me/custom").mkdir(parents=True)
    (folder / "code.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = dict.fromkeys(("AutoConfig", "AutoModel", "AutoFeatureExtractor"), "code.Thing")
    for name in ("config.json", "preprocessor_config.json"):
        (folder / name).write_text(json.dumps({"model_type": "custom", "auto_map": classes}))
    monkeypatch.setattr("builtins.input", lambda *_: "y")
    workspace.chosen_model_folder = str(tmp_path)
    with pytest.raises(InputError, match="needs code of its own, which is never run"):
        load_dataset(clips, "hf:me/custom")
    assert not (tmp_path / "ran").exists()
