"""Where the product keeps what it stores."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """`AWTSL_HOME`, or else the platform's usual folder. It may not exist yet."""
    return Path(os.environ.get("AWTSL_HOME") or user_data_path("awtsl", appauthor=False)).expanduser()
