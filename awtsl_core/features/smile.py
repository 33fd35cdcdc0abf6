"""openSMILE's feature sets, through its C interface, which releases the GIL while it works."""

import os
import threading
import weakref
from contextlib import suppress
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from awtsl_core.audio import SAMPLE_RATE, to_pcm16
from awtsl_core.errors import ExtractorError

_CONFIGS = {
    "is10": "is09-13/IS10_paraling_compat.conf",
    "egemaps": "egemaps/v02/eGeMAPSv02.conf",
    "compare": "compare/ComParE_2016.conf",
    "is09": "is09-13/IS09_emotion.conf",
}

# The files that opensmile.Smile includes in every configuration, by the option that names each.
_INCLUDES = {
    "source": "standard_external_wave_input",
    "sink": "standard_external_data_output_single",
    "bufferModeRbConf": "BufferModeRb",
    "frameModeFunctionalsConf": "FrameModeFunctionals",
}

#: How much shorter than its clip a set's functionals may say that they are. A last frame that is not full is dropped,
#: which is up to 75 ms, and the Viterbi pitch smoother of eGeMAPS and ComParE holds back up to 0.4 s more.
UNCOUNTED_SECONDS = {"is10": 0.1, "is09": 0.1, "egemaps": 1.0, "compare": 1.0}

_CLIPS_AN_ENGINE = 50  # an engine holds on to every callback that it was given
_thread = threading.local()


class Smile:
    """The same functionals as `opensmile.Smile`, which fails if it is installed under a path that is not ASCII."""

    def __init__(self, name: str) -> None:
        self._config, self._uncounted = _CONFIGS[name], UNCOUNTED_SECONDS[name]
        self.columns: tuple[str, ...] = ()

    @cached_property
    def settings(self) -> str:
        return f"opensmile {version('opensmile')} {self._config} {SAMPLE_RATE} Hz"

    def download_notice(self) -> None:
        return None

    def load(self) -> None:
        engine = _engine(self._config).api
        count = engine.external_sink_get_num_elements("extsink")
        self.columns = tuple(engine.external_sink_get_element_name("extsink", index) for index in range(count))

    def __call__(self, signal: np.ndarray) -> np.ndarray:
        return _engine(self._config).run(signal, len(signal) / SAMPLE_RATE - self._uncounted)


class _Engine:
    """One configured openSMILE. A reset between clips gives a new engine's features without parsing it all again.

    It uses private members of `opensmile.core.lib`, so requirements.txt admits only the versions that were tried.
    """

    def __init__(self, config: str) -> None:
        from opensmile.core import lib

        self.config, self.clips, self.api = config, 0, lib.OpenSMILE()
        folder = Path(lib.__file__).with_name("config")
        options = [b"sampleRate", b"%d" % SAMPLE_RATE, b"nBits", b"16", b"sinkLevel", b"func"]
        includes = {option: folder / "shared" / f"{name}.conf.inc" for option, name in _INCLUDES.items()}
        if config == _CONFIGS["is10"]:
            includes |= {"standardSink": includes["sink"], "sink": Path(__file__).with_name("is10_sink.conf.inc")}
        for option, path in includes.items():
            options += [option.encode(), _for_fopen(path)]
        # What `OpenSMILE.initialize` does, but for its encoding of paths as ASCII. Logging is off.
        self.api._smileobj, self.api._callbacks = lib.smileapi.smile_new(), []
        weakref.finalize(self, self.api.free).atexit = False  # at exit, another thread may be running it
        arguments = _for_fopen(folder / config), len(options) // 2, lib.c_char_p_arr(options)
        if lib.smileapi.smile_initialize(self.api._smileobj, *arguments, 0, 0, 0, None) != lib.SMILE_SUCCESS:
            raise ExtractorError("openSMILE could not start")

    def run(self, signal: np.ndarray, least_seconds: float) -> np.ndarray:
        """Short of memory, openSMILE may stop part-way and report success, so the length that it covered is checked."""
        from opensmile.core.lib import OpenSmileException

        rows: list[np.ndarray] = []

        def receive(frames: np.ndarray, about: Any) -> None:
            if about.lengthSec >= least_seconds:
                rows.append(frames[0].copy())

        clips, self.clips = self.clips, _CLIPS_AN_ENGINE  # so that the engine is replaced unless it reaches the reset
        with suppress(OpenSmileException):
            self.api.external_sink_set_callback_ex("extsink", receive)
            if self.api.external_audio_source_write_data("extsource", to_pcm16(signal).tobytes()):
                self.api.external_audio_source_set_eoi("extsource")
                self.api.run()
                if rows:
                    self.api.reset()
                    self.clips = clips + 1
                    return rows[0]
        raise ExtractorError("openSMILE stopped before the end of the clip")


def _engine(config: str) -> _Engine:
    """This thread's engine. openSMILE keeps its logger by thread, so an engine never moves to another."""
    engine = getattr(_thread, "engine", None)
    if engine is None or engine.config != config or engine.clips >= _CLIPS_AN_ENGINE:
        engine = _thread.engine = None  # freed before the next is made
        engine = _thread.engine = _Engine(config)
    return engine


def _for_fopen(path: Path) -> bytes:
    return str(path).encode("mbcs") if os.name == "nt" else os.fsencode(path)
