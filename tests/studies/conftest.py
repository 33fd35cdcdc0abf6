import json

import pandas as pd
import pytest

from awtsl_core.cli import main


@pytest.fixture
def corpora(make_corpus):
    return {name: make_corpus(name, noise=1.5) for name in "abc"}


@pytest.fixture
def tables(corpora, tmp_path):
    """The same corpora as files."""
    for name, corpus in corpora.items():
        table = pd.DataFrame(corpus.values, columns=corpus.columns)
        table.assign(file=corpus.files, speaker=corpus.speakers, label=corpus.labels).to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    return [str(tmp_path / f"{name}.csv") for name in corpora]


@pytest.fixture
def awtsl(capsys):
    """Runs a command that must succeed, in this process, and gives its JSON."""

    def run(*words):
        status = main([*map(str, words), "--json"])
        output = capsys.readouterr()
        assert status == 0, output.err
        return json.loads(output.out)

    return run
