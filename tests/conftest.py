import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test stores into an empty folder of its own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("AWTSL_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def real_corpora():
    """The folder that holds emodb, emovo, ravdess and office_caltech_surf."""
    folder = os.environ.get("AWTSL_CORPORA")
    if not folder:
        pytest.skip("AWTSL_CORPORA does not name a folder of real corpora")
    return Path(folder)
