"""The one workspace of a process: where it stores things, where it finds models, and its cache."""

import os
from pathlib import Path

from platformdirs import user_data_path

from awtsl_core.runtime.cache import Cache

CACHE_BYTES = 300e6, 2.4e9  #: the usual budget, and the most that large corpora can raise it to
MODEL_FOLDER_VARIABLE = "AWTSL_WHISPER_DIR"


class Workspace:
    """The environment is read at each use, so a program may change it after importing the package."""

    def __init__(self) -> None:
        self.cache = Cache(*CACHE_BYTES)
        self.chosen_model_folder: str | None = None

    @property
    def home(self) -> Path:
        """`AWTSL_HOME`, or else the platform's usual folder. It may not exist yet."""
        return Path(os.environ.get("AWTSL_HOME") or user_data_path("awtsl", appauthor=False)).expanduser()

    @property
    def model_folder(self) -> str | None:
        """A folder of pretrained models to use in place of the hub's."""
        return self.chosen_model_folder or os.environ.get(MODEL_FOLDER_VARIABLE)


workspace = Workspace()
