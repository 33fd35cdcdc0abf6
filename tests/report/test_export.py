import io
import re
import shlex
from dataclasses import replace
from urllib.parse import parse_qs, urlencode

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from awtsl_core import Experiment, InputError
from awtsl_core.methods.awtsl import AWTSL
from awtsl_core.plaintext import csv_text, for_spreadsheet, from_spreadsheet
from awtsl_core.report import frames as tables
from awtsl_core.report import repeat
from awtsl_core.report.html import report_html
from awtsl_core.report.link import from_query, only_experiment, to_query

FALLBACK = Experiment("x", "y")


def test_a_link_restores_two_experiments(result_of):
    first = result_of(params={"alpha": 0.123456789}, seed=4, selected_by="circular").experiment
    first = first.replace(source=["a & b", "c,é"], emotions=["anger", "x=1, y"])
    second = first.replace(method="tsnmf", params={"lambda": 0, "n_components": 9, "max_iter": 3})
    query = parse_qs(urlencode(to_query([first, second]), doseq=True))
    assert only_experiment(query | {"lesson": ["2"]}) == query
    assert from_query(query, FALLBACK) == [first, second]


def test_a_change_of_defaults_does_not_change_a_link(result_of, monkeypatch):
    result = result_of()
    query = to_query([result.experiment])
    monkeypatch.setattr(AWTSL, "gamma", 5.0)
    assert dict(from_query(query, FALLBACK)[0].params) == dict(result.experiment.params)
    assert set(result.experiment.params) == set(AWTSL.parameters()) - {"tol", "weighting"}


@pytest.mark.parametrize(
    ("text", "message"),
    [("[1]", "not a run file"), ("file,label", "not a run file"), ('{"format": "awtsl-run", "version": 2}', "upgrade")],
)
def test_other_files_are_refused(tmp_path, text, message):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(InputError, match=message):
        repeat.read_run_file(tmp_path / "run.json")


def test_names_stay_text_in_the_command():
    experiment = Experiment("$(rm x); 'a'", "b c", emotions=["-1", "x, y"])
    words = shlex.split(repeat.command(experiment))
    assert words[2:4] == ["$(rm x); 'a'", "b c"]
    emotions = next(word for word in words if word.startswith("--emotions=")).partition("=")[2]
    assert Experiment("a", "b", emotions=emotions).emotions == ("-1", "x, y")


@given(st.text("'=+-@ \tab1", max_size=5))
def test_spreadsheet_escaping_is_safe_and_reversible(text):
    assert not re.match(r"\s*[=+\-@]|\t", for_spreadsheet(text))
    assert from_spreadsheet(for_spreadsheet(text)) == text


def test_tables_hold_the_result_and_no_formula(make_corpus, result_of):
    labels = ["=1+1", "@x"]
    target = make_corpus("b", labels=labels)
    result = result_of(make_corpus("a", labels=labels), replace(target, files="=" + target.files), params={"alpha": 1})
    predictions = pd.read_csv(io.StringIO(csv_text(tables.predictions_table(result, least_certain_first=True))))
    assert predictions["confidence"].is_monotonic_increasing
    assert set(predictions["predicted"]) == {"'=1+1", "'@x"}
    assert predictions["file"].str.startswith("'=").all()
    assert set(predictions["selected_by"]) == {"target-labels"}
    coordinates = pd.read_csv(io.StringIO(csv_text(tables.coordinates_table(result))))
    assert coordinates.filter(like="dimension_").to_numpy() == pytest.approx(result.embedding, abs=1e-6)
    assert tables.curves_table(result)["objective"].tolist() == result.history["objective"]


def test_the_report_states_its_caveats_and_escapes_names(make_corpus, result_of):
    source = replace(make_corpus("a"), name="</title><img src=x>", synthetic=True)
    result = result_of(source, params={"alpha": 1})
    html = report_html([result])
    assert "<img src=x>" not in html
    assert all(text in html for text in ("optimistic", "synthetic", f"{100 * result.score.uar:.1f}"))
