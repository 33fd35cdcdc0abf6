"""openSMILE's feature sets, through its C interface, which releases the GIL while it works."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from awtsl_core.errors import InputError
from awtsl_core.features.audio import SAMPLE_RATE, to_pcm16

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


class Smile:
    """The same functionals as `opensmile.Smile`, which fails if it is installed under a path that is not ASCII."""

    def __init__(self, name: str) -> None:
        self._config = _CONFIGS[name]
        self.columns: tuple[str, ...] = ()

    @cached_property
    def settings(self) -> str:
        return f"opensmile {version('opensmile')} {self._config} {SAMPLE_RATE} Hz"

    def download_notice(self) -> None:
        return None

    def load(self) -> None:
        with self._engine() as engine:
            count = engine.external_sink_get_num_elements("extsink")
            self.columns = tuple(engine.external_sink_get_element_name("extsink", index) for index in range(count))

    def __call__(self, signal: np.ndarray) -> np.ndarray:
        rows: list[np.ndarray] = []
        with self._engine() as engine:
            engine.external_sink_set_callback("extsink", lambda row: rows.append(row.copy()))
            if engine.external_audio_source_write_data("extsource", to_pcm16(signal).tobytes()):
                engine.external_audio_source_set_eoi("extsource")
                engine.run()
        if not rows:
            raise InputError("openSMILE gave no features for this clip.")
        return rows[0]

    @contextmanager
    def _engine(self) -> Iterator[Any]:
        """A fresh engine, so that nothing carries over from one clip to the next."""
        from opensmile.core import lib

        folder = Path(lib.__file__).with_name("config")
        options = [b"sampleRate", b"%d" % SAMPLE_RATE, b"nBits", b"16", b"sinkLevel", b"func"]
        for option, name in _INCLUDES.items():
            options += [option.encode(), _for_fopen(folder / "shared" / f"{name}.conf.inc")]
        # What `OpenSMILE.initialize` does, but for its encoding of paths as ASCII. Logging is off.
        engine = lib.OpenSMILE()
        engine._smileobj, engine._callbacks = lib.smileapi.smile_new(), []
        try:
            arguments = _for_fopen(folder / self._config), len(options) // 2, lib.c_char_p_arr(options)
            engine._check_smile_result(lib.smileapi.smile_initialize(engine._smileobj, *arguments, 0, 0, 0, None))
            yield engine
        finally:
            engine.free()


def _for_fopen(path: Path) -> bytes:
    return str(path).encode("mbcs") if os.name == "nt" else os.fsencode(path)
