"""The docstrings' examples, the notebook, and every call that release 0.1's manual showed."""

import doctest
import inspect
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import awtsl_core
from awtsl_core.corpora.demo import demo_folder

ROOT = Path(__file__).parents[2]
PUBLIC = {name: getattr(awtsl_core, name) for name in awtsl_core.__all__}
MEMBERS = {
    f"{kind}.{name}": getattr(PUBLIC[kind], name)
    for kind, names in {
        "Method": "fit transform fit_transform",
        "CrossCorpusClassifier": "predict predict_proba score",
        **{
            kind: " ".join(vars(PUBLIC[kind]))
            for kind in ("Report", "TuningReport", "ComparisonReport", "PredictionReport")
        },
    }.items()
    for name in names.split()
    if name[0] != "_" and inspect.isfunction(getattr(PUBLIC[kind], name))
}


@pytest.fixture(autouse=True)
def demos(home, tmp_path_factory, monkeypatch):
    """One home, so that the demo voices are made once."""
    monkeypatch.setenv("AWTSL_HOME", str(tmp_path_factory.getbasetemp() / "documented"))


@pytest.mark.parametrize("name", PUBLIC | MEMBERS)
def test_a_public_name_gives_its_parameters_returns_and_an_example_that_holds(name):
    thing = (PUBLIC | MEMBERS)[name]
    text = inspect.cleandoc(thing.__doc__)
    if name not in ("InputError", "Report"):  # these take their base classes' arguments
        for parameter in inspect.signature(thing).parameters.keys() - {"self"}:
            assert re.search(rf"^    (\w+, )*{parameter}(, \w+)*: ", text, re.MULTILINE), parameter
    assert "Returns:" in text
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, PUBLIC | {"np": np}, name, None, 0))
    assert outcome.attempted and not outcome.failed


def test_one_page_lists_every_public_name():
    page = (ROOT / "docs/python.md").read_text("utf-8")
    assert [name for name in PUBLIC | MEMBERS if not re.search(rf"`\.?{name.rpartition('.')[2]}[`(]", page)] == []


def test_the_notebook_goes_from_arrays_to_a_latex_table():
    notebook = nbformat.read(ROOT / "examples/arrays_to_latex.ipynb", 4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": ROOT / "examples"}}).execute()
    report, figure, scores, table, latex = (cell.outputs[-1] for cell in notebook.cells if cell.get("outputs"))
    assert "<table>" in report.data["text/html"] and "application/vnd.plotly.v1+json" in figure.data
    first, second = map(float, scores.data["text/plain"].strip("()").split(","))
    assert first == pytest.approx(second) and first > 0.4
    assert "failed" not in table.data["text/html"]
    assert "SubspaceAlignment" in latex.text and f"{100 * first:.1f}" in latex.text and r"\bottomrule" in latex.text


def test_the_calls_in_the_first_releases_manual_still_work():
    from awtsl_core import Experiment, load_dataset, method_class, run
    from awtsl_core.corpora.layouts import Layout
    from awtsl_core.corpora.library import Library
    from awtsl_core.features import Extractor
    from awtsl_core.features.extraction import extract
    from awtsl_core.loading import load_dataset as from_its_module
    from awtsl_core.studies.tuning import Tuning

    result = run(Experiment("demo-studio", "demo-room", method="tsnmf", params={"lambda": 1000}))
    assert min(result.score.uar, result.unadapted.uar, result.within_target.uar) > 0.3
    dataset = from_its_module(Library().add(demo_folder("demo-studio")), "is10")
    assert len(dataset.values) == len(dataset.labels) == len(dataset.speakers) == len(dataset.files) == 180
    found = extract(sorted(demo_folder("demo-room").glob("*/anger/1.wav")), "is10")
    assert (found.values.shape, len(found.columns), found.failures, dataset.skipped) == ((6, 1582), 1582, {}, ())
    corpora = {name: load_dataset(name) for name in ("demo-studio", "demo-room")}
    tuning = Tuning(corpora, Experiment(*corpora, method="tsnmf"), {"lambda": [1, 100, 1e4]})
    tuning.run()
    assert tuning.result("circular").params["lambda"] in (1, 100, 1e4)
    Xs, ys, Xt, steps = result.split.Xs, result.split.ys, result.split.Xt, []
    model = method_class("awtsl")(alpha=0.1).fit(Xs, ys, Xt, callback=lambda step: steps.append(step.iteration))
    assert model.source_embedding_.shape == model.target_embedding_.shape == model.transform(Xt).shape
    assert len(model.history_["objective"]) == len(steps) == 20
    assert Layout("Mine", r"(?P<speaker>p\d+)-(?P<label>[AS])-\d+", {"a": "anger"}).decode("A") == "anger"
    assert hasattr(Extractor, "load")
