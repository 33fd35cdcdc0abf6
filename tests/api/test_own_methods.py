"""A user's own method: loading it, noticing edits, blaming it, and never loading it for anyone but the owner."""

import json
import shlex
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import sklearn
from distributed import LocalCluster
from sklearn.base import BaseEstimator, clone
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import make_pipeline

from awtsl_core import Experiment, InputError, method_class, register_method, run
from awtsl_core.api.functions import compare
from awtsl_core.cli import main
from awtsl_core.experiments import registry
from awtsl_core.methods.params import weight
from awtsl_core.report import repeat
from awtsl_core.report.link import from_query, to_query

EXAMPLE = f"{Path(__file__).parents[2]}/examples/subspace_alignment.py:SubspaceAlignment"
MINE = """
from sklearn.base import BaseEstimator, TransformerMixin
from helper import kept
print("loading")
class Mine(TransformerMixin, BaseEstimator):
    def __init__(self, C=1.0, columns=24, normalize=False, start=None):
        self.C, self.columns, self.normalize, self.start = C, columns, normalize, start
    def fit(self, X, y=None):
        print("fitting")
        assert y is None and len(X) == 120
        self.scale_ = 1 / self.C
        return self
    def transform(self, X):
        return kept(X[:, self.start : self.columns])
"""


@pytest.fixture
def mine(tmp_path):
    folder = tmp_path / "My Code"
    folder.mkdir()
    (folder / "Mine.py").write_text(MINE)
    (folder / "helper.py").write_text("def kept(X):\n    return X[:, :99]\n")
    return f"{folder}/Mine.py:Mine"


def edit(spec, old, new, name="helper.py"):
    file = Path(spec).with_name(name)
    file.write_text(file.read_text().replace(old, new))


def cells(answer):
    return {(one["source"], one["method"]): one["uar"] or one["error"] for one in answer["results"]}


def test_a_transformers_arguments_are_parameters_and_its_prints_spoil_no_json(mine, tables, awtsl):
    whole = awtsl("run", *tables[:2], "--method", mine)
    assert (whole["method"], whole["selected_by"], whole["uar"]) == ("mine", "defaults", whole["unadapted"]["uar"])
    part = awtsl("run", *tables[:2], "--method", mine, "--set", "C=2", "--set", "start=20", "--set", "normalize=true")
    assert part["params"] == {"c": 2, "normalize": "True", "columns": 24, "start": "20"} and part["uar"] < whole["uar"]
    search = awtsl("tune", *tables[:2], "--method", mine, "--sweep", "columns=2,12", "--workers", 2)
    assert [trial["params"]["columns"] for trial in search["trials"] if not trial["error"]] == [24, 2, 12]


def test_an_edit_even_of_an_imported_file_is_noticed_and_nothing_else_is_run_again(mine, tables, awtsl, monkeypatch):
    words = "compare", *tables[:2], "--methods", f"pca,{mine}", "--workers", 2
    before = cells(awtsl(*words))
    with monkeypatch.context() as patch:
        patch.setattr("awtsl_core.studies.study.Study._start", None)
        assert cells(awtsl(*words)) == before
    edit(mine, "99", " 2")
    after = cells(awtsl(*words))
    assert after["a", "pca"] == before["a", "pca"] and after["a", "mine"] != before["a", "mine"]
    assert after["a", "mine"] == awtsl("run", *tables[:2], "--method", mine)["uar"]


def test_a_cluster_needs_no_copy_of_the_file(mine, tables, tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path), "silence_logs": 50}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as dask:
        names = [register_method(spec) for spec in (mine, EXAMPLE)]
        shutil.rmtree(Path(mine).parent)
        row = compare(tables[:2], names, scheduler=dask.scheduler_address).scores_table().iloc[0]
    assert row.iloc[2:4].tolist() == [run(*tables[:2], method=name).score.uar for name in names]


def test_a_package_and_an_entry_point(mine, tables, awtsl, monkeypatch):
    folder = Path(mine).parent
    about = folder / "theirs-1.0.dist-info"
    about.mkdir()
    (about / "METADATA").write_text("Name: theirs\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text("[awtsl.methods]\nbest-ever = Mine:Mine\n")
    monkeypatch.syspath_prepend(folder)
    with pytest.raises(InputError, match="no method 'best-ever'"):
        Experiment("a", "b", "best-ever")
    found = cells(
        awtsl(
            "compare",
            *tables[:2],
            "--methods",
            "best-ever,sklearn.decomposition:PCA",
            "--set",
            "own-pca.n_components=3",
            "--workers",
            1,
        )
    )
    assert (
        found["a", "best-ever"]
        == found["a", "none"]
        != found["a", "own-pca"]
        == run(*tables[:2], method=PCA(3)).score.uar
    )


def test_an_exception_is_shown_as_theirs_and_stops_no_other_method(mine, tables, awtsl, capsys):
    expected = "Your method Mine failed in Mine.py, line 11: ZeroDivisionError: float division by zero."
    assert main(["run", *tables[:2], "--method", mine, "--set", "c=0"]) == 2
    assert capsys.readouterr().err.endswith(f"\n{expected}\n")
    found = cells(awtsl("compare", *tables[:2], "--methods", f"{mine},pca", "--set", "c=0", "--workers", 2))
    assert found["a", "mine"] == expected and found["a", "pca"] > 0.3
    with pytest.raises(InputError) as caught:
        run(*tables[:2], method="mine", params={"c": 0})
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("class Mine", "class Other", "has nothing called Mine"),
        ("def fit", "de fit", "SyntaxError: invalid syntax (Mine.py, line 8)"),
        ("from helper", "from missing", "failed in Mine.py, line 3: ModuleNotFoundError"),
        ('print("loading")', "raise SystemExit(0)", "line 4: SystemExit"),
        ("(TransformerMixin, BaseEstimator)", "", "Mine is not a method"),
        ("return kept(X[", "return kept(X[:5][", "a row of real numbers for each of the 120 clips"),
        ("return kept(", "return float('nan') * kept(", "diverged"),
    ],
)
def test_broken_code_gives_one_sentence(old, new, message, mine, tables, capsys):
    edit(mine, old, new, "Mine.py")
    assert main(["run", *tables[:2], "--method", mine]) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_no_link_run_file_or_experiment_loads_code(tmp_path, tables, capsys):
    (tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    spec = f"{tmp_path}/trap.py:Trap"
    for key in ("method", "features"):
        for attempt in (
            partial(Experiment, "a", "b", **{key: spec}),
            partial(from_query, {key: [spec]}, Experiment("a", "b")),
        ):
            with pytest.raises(InputError, match="loaded only by"):
                attempt()
        experiment = {"source": tables[:1], "target": tables[1], key: spec}
        (tmp_path / "run.json").write_text(json.dumps({"format": "awtsl-run", "version": 1, "experiment": experiment}))
        assert main(["run", str(tmp_path / "run.json")]) == 2
        assert "loaded only by" in capsys.readouterr().err
    assert not (tmp_path / "ran").exists()


def test_its_run_is_repeated_by_the_file_the_command_the_python_and_the_link(
    mine, tables, awtsl, tmp_path, monkeypatch
):
    monkeypatch.chdir(Path(mine).parent)
    first = awtsl("run", *tables[:2], "--method", mine, "--set", "columns=5", "--save", tmp_path / "run.json")
    experiment = Experiment(**first["experiment"])
    command, python = repeat.command(experiment), repeat.python(experiment)
    assert "My Code" not in command + python
    assert from_query(to_query([experiment]), experiment) == [experiment]
    for words in (["run", tmp_path / "run.json", "--method", mine], shlex.split(command)[1:], None):
        registry._own.clear()
        registry._names.clear()
        if words:
            assert awtsl(*words)["uar"] == first["uar"]
    exec(python, names := {})
    assert names["result"].score.uar == first["uar"]
    assert main(["run", *tables[:2], "--method", mine, "--save", "helper.py"]) == 2


def test_an_adapter_is_given_no_target_label(corpora):
    seen = []

    class Spy(BaseEstimator):
        def fit_transform(self, X, y=None, *, sample_domain=None):
            seen.extend(y[sample_domain < 0])
            return X

        def transform(self, X):
            return X

    run(corpora["a"], corpora["b"], method=Spy)
    assert seen == [-1] * 60


@pytest.mark.parametrize("name", ["CORALAdapter", "SubspaceAlignmentAdapter", "DiscriminatorReweightAdapter"])
def test_a_skada_adapter_gives_what_its_own_pipeline_does(name, corpora):
    with sklearn.config_context(enable_metadata_routing=True):
        import skada

        adapter = getattr(skada, name)(**{"n_components": 8} if "Subspace" in name else {})
        report = run(corpora["a"], corpora["b"], method=adapter, normalize="pooled", protocol="holdout")
        split = report.split
        labels = np.append(np.unique(split.ys, return_inverse=True)[1], [-1] * len(split.Xt))
        theirs = clone(adapter).fit_transform(
            np.vstack([split.Xs, split.Xt]), labels, sample_domain=np.where(labels < 0, -2, 1)
        )
    if isinstance(theirs, tuple):
        np.testing.assert_allclose(report.method.source_weights_, theirs[1]["sample_weight"][:60])
        assert report.confidence.tolist() != run(report.experiment.replace(method="none")).confidence.tolist()
        with pytest.raises(InputError, match="only the classifier svm"):
            run(report.experiment.replace(classifier="1nn"))
    else:
        np.testing.assert_allclose(report.method.source_embedding_, theirs[:60], atol=1e-5)


@pytest.mark.parametrize("estimator", [LinearDiscriminantAnalysis(), make_pipeline(PCA(12), SelectKBest(k=6))])
def test_a_transformer_that_needs_labels_learns_from_the_source(estimator, corpora):
    report = run(corpora["a"], corpora["b"], method=estimator)
    expected = clone(estimator).fit(report.split.Xs, report.split.ys).transform(report.split.Xt)
    np.testing.assert_allclose(report.method.target_embedding_, expected, atol=1e-5)


def test_a_subclass_of_ours_keeps_its_own_name_and_settings(corpora):
    @dataclass(kw_only=True, eq=False, repr=False)
    class Cut(method_class("pca")):
        keep: int = 9

        def _transform(self, X, speakers):
            return super()._transform(X, speakers)[:, : self.keep]

    report = run(corpora["a"], corpora["b"], method=Cut(keep=2, n_components=5))
    assert (report.experiment.method, report.method.title, report.params) == ("cut", "Cut", {"n_components": 5})
    assert report.embedding.shape == (120, 2)

    class Forgetful(method_class("pca")):
        lam: float = weight(1, "λ", 0.1, 10, "")

    with pytest.raises(InputError, match="Put @dataclass"):
        register_method(Forgetful)
