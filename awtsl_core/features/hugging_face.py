"""Features from any speech encoder that `transformers` loads. PyTorch comes with the optional extra `hf`."""

import os
import sys
import threading
from contextlib import nullcontext
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from awtsl_core.audio import SAMPLE_RATE
from awtsl_core.errors import ExtractorError, InputError, PluginError
from awtsl_core.features import HUB_NAME
from awtsl_core.features.whisper import download_failure
from awtsl_core.runtime.cache import digest
from awtsl_core.runtime.workspace import workspace

_RECIPE = 1  # raise it when the same weights would give other features
_PART_SECONDS = 30  # attention takes memory in the square of the length, so a longer clip goes through in parts


class HuggingFaceEncoder:
    """Chosen layers of a model, each standardised by frame and averaged over time, as the Whisper features are.

    Layer 0 is the input of the first block. The default is the second quarter of the blocks: 3 to 6 of 12.
    """

    def __init__(self, name: str) -> None:
        parts = HUB_NAME.fullmatch(name)
        assert parts
        self._repository = parts["model"]
        spans = [[int(end) for end in span.split("-")] for span in (parts["layers"] or "").split(",") if span]
        self._layers = sorted({layer for span in spans for layer in range(min(span), max(span) + 1)})
        self._gpu_turn = threading.Lock()
        self.columns: tuple[str, ...] = ()

    @cached_property
    def _own_copy(self) -> Path | None:
        folder = Path(workspace.model_folder or "").expanduser() / self._repository
        return folder.resolve() if workspace.model_folder and folder.is_dir() else None

    @cached_property
    def _snapshot(self) -> Path:
        """The hub cache's folder for the model. Its name is the commit, which stays the same once it is there."""
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

        if isinstance(found := try_to_load_from_cache(self._repository, "config.json"), str):
            return Path(found).parent
        _require_extra()
        try:
            get_hf_file_metadata(hf_hub_url(self._repository, "config.json"))  # with no network, this fails at once
            return Path(hf_hub_download(self._repository, "config.json")).parent
        except Exception as error:  # the hub's client passes on those of its transports, which share no base class
            raise InputError(
                f"The model {self._repository} could not be fetched ({download_failure(error)}); check its name, or "
                f"put a copy in FOLDER/{self._repository} and add --model-dir FOLDER."
            ) from error

    @cached_property
    def settings(self) -> str:
        if self._own_copy:
            files = sorted(file for file in self._own_copy.iterdir() if file.is_file())
            weights = digest(*((str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files))
        else:
            weights = self._snapshot.name
        return f"hf {self._repository} layers={self._layers or 'default'} recipe={_RECIPE} weights={weights}"

    def download_notice(self) -> str | None:
        if self._own_copy or any(file.suffix in (".safetensors", ".bin") for file in self._snapshot.iterdir()):
            return None
        return f"The weights of {self._repository} need to be downloaded from Hugging Face, once."

    def load(self) -> None:
        _require_extra()
        import torch

        model, self._prepare = self._from_pretrained()
        model = model.get_encoder() if model.config.is_encoder_decoder else model
        depth = model.config.num_hidden_layers
        self._layers = self._layers or list(range(max(depth // 4, 1), max(depth // 2, 1) + 1))
        if self._layers[-1] > depth:
            raise InputError(f"{self._repository} has layers 0 to {depth}, so there is no layer {self._layers[-1]}.")
        if self._prepare.sampling_rate != SAMPLE_RATE:
            raise InputError(f"{self._repository} expects {self._prepare.sampling_rate} Hz; choose a model for 16 kHz.")
        encoder = getattr(model, "encoder", model)
        if isinstance(getattr(encoder, "layers", None), torch.nn.ModuleList):
            # Later blocks cost time for nothing. One spare stays, since a model may normalise its last block's output.
            encoder.layers = encoder.layers[: self._layers[-1] + 1]
        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self._model = model.to(self._device).eval()
        width = self._sums(np.zeros(SAMPLE_RATE, np.float32))[0].shape[1]
        self.columns = tuple(f"layer{layer}_{index}" for layer in self._layers for index in range(width))

    def __call__(self, signal: np.ndarray) -> np.ndarray:
        parts = np.array_split(signal, -(-len(signal) // (_PART_SECONDS * SAMPLE_RATE)))
        sums, frames = zip(*map(self._sums, parts), strict=True)
        return (np.sum(sums, axis=0) / sum(frames)).ravel()

    def _from_pretrained(self) -> tuple[Any, Any]:
        """The model and its preprocessor. No code from its repository runs, and no weight may be missing."""
        os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # or loading would ask the hub to convert a file
        from transformers import AutoFeatureExtractor, AutoModel, logging

        logging.set_verbosity_error()
        if notice := self.download_notice():
            print(notice, file=sys.stderr, flush=True)
        place = str(self._own_copy or (self._repository if notice else self._snapshot))
        options: dict[str, Any] = {"trust_remote_code": False} | ({"revision": self._snapshot.name} if notice else {})
        try:
            prepare = AutoFeatureExtractor.from_pretrained(place, **options)
            model, report = AutoModel.from_pretrained(place, dtype="float32", output_loading_info=True, **options)
        except Exception as error:  # transformers raises many kinds, of its own and of the hub's
            reason = "it needs code of its own, which is never run" if "trust_remote_code" in str(error) else str(error)
            raise InputError(
                f"{self._repository} cannot be loaded as a speech encoder ({reason.partition('. ')[0].strip()})."
            ) from error
        if missing := [key for key in report["missing_keys"] if not key.endswith("masked_spec_embed")]:  # for training
            raise InputError(f"The weights of {self._repository} lack {min(missing)}, so its features would be random.")
        return model, prepare

    def _sums(self, signal: np.ndarray) -> tuple[np.ndarray, int]:
        """Layers × channels, summed over the frames; and how many frames there are."""
        import torch

        torch.set_num_threads(1)  # clips run side by side, one a core
        inputs = self._prepare(signal, sampling_rate=SAMPLE_RATE, return_tensors="pt").to(self._device)
        padded_to = getattr(self._prepare, "n_samples", len(signal))  # Whisper's input is always 30 s
        try:
            with nullcontext() if self._device.type == "cpu" else self._gpu_turn, torch.inference_mode():
                states = self._model(**inputs, output_hidden_states=True).hidden_states
                chosen = torch.cat([states[layer] for layer in self._layers])
                frames = -(-chosen.shape[1] * len(signal) // padded_to)
                standardised = torch.nn.functional.layer_norm(chosen[:, :frames], chosen.shape[-1:])
                return standardised.sum(dim=1).cpu().numpy(), frames
        except torch.OutOfMemoryError:
            raise ExtractorError("the model stopped") from None
        except (RuntimeError, TypeError, ValueError) as error:
            raise PluginError(f"{self._repository} cannot encode speech ({error}).") from error


def _require_extra() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            'hf: features need PyTorch and transformers; in the project\'s folder, run pip install ".[hf]".'
        )
