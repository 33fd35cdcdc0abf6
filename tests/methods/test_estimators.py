"""The methods as scikit-learn and skada users meet them."""

import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import awtsl_core
from awtsl_core import AWTSL, CORAL, PCA, TSNMF, CrossCorpusClassifier, InputError, Normalizer, method_class
from awtsl_core.methods import CLASSIFIERS, METHOD_NAMES, NORMALIZATIONS
from awtsl_core.methods.linalg import unit_rows

every_method = pytest.mark.parametrize("name", METHOD_NAMES)
WEIGHTS = [
    (name, param.attribute, param.zero)
    for name in METHOD_NAMES
    for param in method_class(name).parameters().values()
    if param.scale == "log" and not param.advanced
]


@pytest.fixture
def data(make_corpus):
    source, target = make_corpus("a"), make_corpus("b")
    return unit_rows(source.values), source.labels, unit_rows(target.values)


@pytest.fixture
def stacked(make_corpus):
    """X, y with the target's labels hidden, sample_domain, and the target's true labels."""
    source, target = make_corpus("a"), make_corpus("b")
    ys, yt = (np.unique(one.labels, return_inverse=True)[1] for one in (source, target))
    return np.vstack([source.values, target.values]), np.append(ys, -np.ones_like(yt)), np.repeat([1, -2], 60), yt


@pytest.fixture
def skada():
    """Importing it switches scikit-learn's metadata routing on for the whole process."""
    with sklearn.config_context(enable_metadata_routing=True):
        import skada.metrics

        yield skada


@every_method
def test_it_is_exported_and_refuses_to_map_before_a_fit(name, data):
    kind = method_class(name)
    assert getattr(awtsl_core, kind.__name__) is kind
    with pytest.raises(NotFittedError):
        kind().transform(data[2])
    assert ("tol" in kind().get_params()) == ("max_iter" in kind().get_params())


@every_method
def test_stacked_corpora_in_any_order_give_the_same_fit_and_the_targets_labels_are_not_read(name, data):
    Xs, ys, Xt = data
    apart = method_class(name)().fit(Xs, ys, Xt)
    is_target = np.arange(120) % 2 == 1
    X, y = np.empty((120, 24), np.float32), np.full(120, "a label that must not count", dtype=object)
    X[~is_target], X[is_target], y[~is_target] = Xs, Xt, ys
    both = method_class(name)().fit_transform(X, y, sample_domain=np.where(is_target, -2, 1))
    np.testing.assert_array_equal(both[~is_target], apart.source_embedding_)
    np.testing.assert_array_equal(both[is_target], apart.target_embedding_)


@pytest.mark.parametrize("model", [CORAL(lam=0.1), TSNMF(lam=1e5, n_components=6), Normalizer("corpus")])
def test_transform_knows_which_corpus_it_maps(model, data):
    Xs, ys, Xt = data
    source, target = model.fit(Xs, ys, Xt).transform(Xs, corpus="source"), model.transform(Xt)
    gap = np.linalg.norm(source.mean(axis=0) - target.mean(axis=0))
    assert gap < np.linalg.norm(model.transform(Xs).mean(axis=0) - target.mean(axis=0)) / 3
    both = model.transform(np.vstack([Xt, Xs]), sample_domain=np.repeat([-2, 1], 60))
    np.testing.assert_allclose(both, np.vstack([target, source]), atol=1e-6)


@pytest.mark.parametrize(("name", "weight", "zero"), WEIGHTS)
def test_zero_switches_a_term_off_or_is_refused_with_the_reason(name, weight, zero, data):
    model = method_class(name)(**{weight: 0})
    if not zero:
        with pytest.raises(InputError, match="no solution without it"):
            model.fit(*data)
    elif name != "awtsl-literal":  # its printed steps may meet a singular matrix, and say so
        assert np.isfinite(model.fit(*data).target_embedding_).all()


@pytest.mark.parametrize(("weight", "term"), [("alpha", "weights"), ("beta", "clips"), ("gamma", "features")])
def test_awtsl_with_a_weight_at_zero_is_the_limit_of_a_tiny_one(weight, term, data):
    off, tiny = (AWTSL(n_components=5, max_iter=3, **{weight: value}).fit(*data) for value in (0, 1e-12))
    assert set(off.history_[term]) == {0}
    np.testing.assert_allclose(off.target_embedding_, tiny.target_embedding_, atol=1e-4)


def test_w_can_be_held_flat_and_alpha_then_plays_no_part(data):
    one, other = (AWTSL(alpha=alpha, weighting="flat", n_components=8).fit(*data) for alpha in (1e-4, 1))
    assert (one.W_ == 1 / 8).all()
    np.testing.assert_array_equal(one.target_embedding_, other.target_embedding_)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@every_method
def test_values_beyond_the_sliders_fit_or_are_refused_clearly(name, data):
    for param in method_class(name).parameters().values():
        for value in {"log": (1e-30, 1e30), "count": (1, 5 * int(param.high))}.get(param.scale, ()):
            if "iter" not in param.name or value == 1:
                try:
                    model = method_class(name)(**{param.attribute: value}).fit(*data)
                except InputError as refusal:
                    assert str(refusal).endswith(".")
                else:
                    assert np.isfinite(model.target_embedding_).all()


@pytest.mark.parametrize("name", [name for name in METHOD_NAMES if "tol" in method_class(name).parameters()])
def test_a_loose_tol_stops_early(name, data):
    model = method_class(name)(tol=1e6).fit(*data)
    assert (model.n_iter_ <= 3, model.stop_reason_) == (True, "converged")


def test_a_joblib_memory_keeps_the_work_that_no_weight_changes(data, tmp_path, monkeypatch):
    first = PCA(n_components=3, memory=joblib.Memory(tmp_path, verbose=0)).fit(*data)
    monkeypatch.setattr("scipy.linalg.eigh", None)
    again = clone(first).set_params(n_components=5).fit(*data)
    np.testing.assert_array_equal(again.projection_[:, :3], first.projection_)
    with pytest.raises(TypeError):
        PCA().fit(*data)


@pytest.mark.parametrize(
    "settings",
    [{"method": name} for name in METHOD_NAMES]
    + [{"normalize": kind} for kind in NORMALIZATIONS]
    + [{"classifier": kind} for kind in CLASSIFIERS],
    ids=str,
)
def test_the_one_estimator_gives_the_products_own_predictions(settings, make_corpus, result_of):
    source, target, result = make_corpus("a"), make_corpus("b"), result_of(**settings)
    model = CrossCorpusClassifier(**settings | {"method": method_class(result.experiment.method)()})
    model.fit(source.values, source.labels, target.values, speakers=source.speakers, target_speakers=target.speakers)
    model = pickle.loads(pickle.dumps(model))
    assert model.predict(target.values).tolist() == result.predicted.tolist()
    assert model.predict(target.values[::-7]).tolist() == result.predicted[::-7].tolist()
    assert model.score(target.values, target.labels) == pytest.approx(result.score.uar)
    assert model.predict_proba(target.values).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_it_labels_unseen_clips_as_the_holdout_protocol_does(classifier, make_corpus, result_of):
    source, target, result = make_corpus("a"), make_corpus("b"), result_of(protocol="holdout", classifier=classifier)
    seen = result.split.seen
    model = CrossCorpusClassifier(AWTSL(), classifier=classifier).fit(
        source.values,
        source.labels,
        target.values[seen],
        speakers=source.speakers,
        target_speakers=target.speakers[seen],
    )
    assert model.predict(target.values[~seen], target.speakers[~seen]).tolist() == result.predicted[~seen].tolist()


def test_a_pipeline_scales_the_target_too_or_says_why_it_cannot(stacked):
    X, y, _, _ = stacked
    with sklearn.config_context(enable_metadata_routing=False):
        for steps, key in (((AWTSL(), SVC()), "awtsl__Xt"), ((CrossCorpusClassifier(),), "crosscorpusclassifier__Xt")):
            with pytest.raises(InputError, match="untouched by its earlier steps"):
                make_pipeline(StandardScaler(), *steps).fit(X[:60], y[:60], **{key: X[60:]})
        piped = make_pipeline(StandardScaler(), CrossCorpusClassifier(normalize="source")).fit(100 * X, y)
        plain = CrossCorpusClassifier(normalize="source").fit(X[:60], y[:60], X[60:])
        assert piped.predict(100 * X[60:]).tolist() == plain.predict(X[60:]).tolist()


def test_the_columns_of_dataframes_are_matched_by_name(data):
    Xs, Xt = (pd.DataFrame(X).add_prefix("f") for X in data[::2])
    model = CrossCorpusClassifier().fit(Xs, data[1], Xt.iloc[:, ::-1])
    assert model.predict(Xt.iloc[:, ::-1]).tolist() == CrossCorpusClassifier().fit(*data).predict(data[2]).tolist()
    with pytest.raises(InputError, match="only one has the column"):
        model.predict(Xt.rename(columns={"f3": "other"}))


@pytest.mark.parametrize(
    "scorer",
    [
        "PredictionEntropyScorer",
        "SoftNeighborhoodDensity",
        "CircularValidation",
        "ImportanceWeightedScorer",
        "MixValScorer",
    ],
)
def test_skadas_label_free_scorers_can_search_it(scorer, stacked, skada):
    X, y, domain, yt = stacked
    search = GridSearchCV(
        skada.make_da_pipeline(StandardScaler(), CrossCorpusClassifier(TSNMF(n_components=8))),
        {"crosscorpusclassifier__method__lam": [1, 1e3]},
        scoring=getattr(skada.metrics, scorer)(),
        cv=ShuffleSplit(2, test_size=0.4, random_state=0),
        error_score="raise",
    ).fit(X, y, sample_domain=domain)
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    assert (search.predict(X[60:]) == yt).mean() > 0.5


def test_the_steps_work_apart_in_a_skada_pipeline(stacked, skada):
    X, y, domain, yt = stacked
    speakers = np.arange(120) // 15
    pipeline = skada.make_da_pipeline(Normalizer(), PCA(n_components=10), SVC(kernel="linear"))
    pipeline.fit(X, y, sample_domain=domain, speakers=speakers)
    assert pipeline[0].get_estimator().notes_ == []
    assert (pipeline.predict(X[60:], sample_domain=domain[60:], speakers=speakers[60:]) == yt).mean() > 0.6
    assert skada.metrics.CircularValidation()(pipeline, X, y, sample_domain=domain) > 0.5
