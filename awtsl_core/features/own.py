"""A user's function or class as an extractor."""

import inspect
import threading
from contextlib import nullcontext
from functools import cached_property
from typing import Any

import numpy as np

from awtsl_core.audio import SAMPLE_RATE
from awtsl_core.errors import PluginError
from awtsl_core.runtime.plugins import Plugin, blame


class OwnExtractor:
    """Theirs needs only to be callable. It may also have `load()`, `columns`, `settings` and `thread_safe`."""

    def __init__(self, name: str, given: Any, plugin: Plugin) -> None:
        self._title, self._name, self._given, self._plugin = f"Your extractor {name}", name, given, plugin
        self._lock = nullcontext() if getattr(given, "thread_safe", False) else threading.Lock()
        self.columns: tuple[str, ...] = ()

    @cached_property
    def _extractor(self) -> Any:
        with blame(self._title):
            return self._given() if inspect.isclass(self._given) else self._given

    @property
    def settings(self) -> str:
        # A class is made only if it has settings to ask for, since its constructor may load a model.
        theirs = self._extractor.settings if hasattr(self._given, "settings") else ""
        return f"own {self._plugin.version} {theirs}"

    def download_notice(self) -> None:
        return None

    def load(self) -> None:
        with blame(self._title):
            getattr(self._extractor, "load", lambda: None)()
            self.columns = tuple(map(str, getattr(self._extractor, "columns", ())))
        if not self.columns:  # find the vector's length on a second of noise
            width = len(self._vector(np.random.default_rng(0).uniform(-0.1, 0.1, SAMPLE_RATE).astype(np.float32)))
            self.columns = tuple(f"{self._name}_{index}" for index in range(width))

    def __call__(self, signal: np.ndarray) -> np.ndarray:
        if len(vector := self._vector(signal)) != len(self.columns):
            raise PluginError(f"{self._title} gave {len(vector)} numbers, where every clip needs {len(self.columns)}.")
        return vector

    def _vector(self, signal: np.ndarray) -> np.ndarray:
        with self._lock, blame(self._title):
            vector = np.asarray(self._extractor(signal), dtype=np.float32)
        if not 0 < vector.size == max(vector.shape, default=0):
            raise PluginError(f"{self._title} must give one vector for a clip, not an array of shape {vector.shape}.")
        return vector.ravel()
