"""How tuning on the test labels flatters a score."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from awtsl_core.lessons import voices
from awtsl_core.lessons.lesson import Lesson, View, marked
from awtsl_core.lessons.sweep import HEIGHT, Strip, sweep_figure, titled_axis
from awtsl_core.report.plots.canvas import LEGEND_BELOW, Spec, figure, heading
from awtsl_core.report.plots.palette import ACCENT, GREY, RED

_TRIES = (1, 2, 4, 8, 16, 32, 64)
_STOPS = [str(tries) for tries in _TRIES]
_REPEATS = 500

#: The powers of ten between which each weight is drawn.
_RANGES = {"alpha": (-3, 0), "beta": (-4, -2), "gamma": (-5, -2)}


@dataclass(frozen=True, eq=False)
class _Searches:
    """UAR in per cent: repeats × settings, in the order that each repeat tried them."""

    test: np.ndarray  #: on the fifth of the target that the search looks at
    fresh: np.ndarray  #: on the rest

    def winners(self, tries: int) -> tuple[np.ndarray, np.ndarray]:
        """For each repeat, both scores of the setting that did best on the test clips."""
        best = np.arange(len(self.test)), self.test[:, :tries].argmax(axis=1)
        return self.test[best], self.fresh[best]


def _study() -> _Searches:
    """A fit reads no label, so each setting is fitted once, and only the scoring is repeated."""
    rng = np.random.default_rng(0)
    settings = [{name: 10 ** rng.uniform(*powers) for name, powers in _RANGES.items()} for _ in range(max(_TRIES))]
    results = [voices.run_on_voices("awtsl", params=setting | {"n_components": 20}) for setting in settings]
    labels = results[0].task.target.labels
    right = 100.0 * np.array([result.predicted == labels for result in results])
    by_emotion = np.array([np.flatnonzero(labels == label) for label in results[0].task.classes])
    test, fresh = [], []
    for _ in range(_REPEATS):  # both parts hold every emotion equally often, so their accuracy is their UAR
        chosen, rest = np.hsplit(rng.permuted(by_emotion, axis=1), [by_emotion.shape[1] // 5])
        tried = rng.permutation(right)
        test.append(tried[:, chosen.ravel()].mean(axis=1))
        fresh.append(tried[:, rest.ravel()].mean(axis=1))
    return _Searches(np.array(test), np.array(fresh))


def _draw(searches: _Searches, now: int) -> View:
    outcomes = np.array([searches.winners(tries) for tries in _TRIES])  # tries × (test, fresh) × repeats
    means = outcomes.mean(axis=2)
    gaps = outcomes[:, 0] - outcomes[:, 1]
    typical = int(np.square(gaps - gaps.mean(axis=1, keepdims=True)).sum(axis=0).argmin())
    reported, deserved = means.T
    series = {"reported: on the clips that chose": (reported, RED), "deserved: on fresh clips": (deserved, ACCENT)}
    title = f"The winner's UAR %, averaged over {_REPEATS} searches"
    best = marked(r"\max_{i\le k}\ \text{UAR}_\text{test}(\theta_i)", RED, "reported")
    honest = marked(r"\text{UAR}_\text{fresh}(\theta_\text{winner})\vphantom{\max_{i\le k}}", ACCENT, "deserved")
    return View(
        rf"\text{{flattery}}={best}-{honest}",
        _search_figure(searches.test[typical], searches.fresh[typical], _TRIES[now]),
        sweep_figure([Strip(title, series, (means.min() - 5, means.max() + 5))], _STOPS, now, "settings tried, k"),
        f"With k = {_TRIES[now]}, you would report **{reported[now]:.1f}** for a setting that scores "
        f"**{deserved[now]:.1f}** on fresh clips.",
    )


def _search_figure(test: np.ndarray, fresh: np.ndarray, tries: int) -> go.Figure:
    """One search's first settings. Above the diagonal, a setting looks better than it is."""
    best, span = int(test[:tries].argmax()), [min(test.min(), fresh.min()) - 5, max(test.max(), fresh.max()) + 5]
    point: Spec = {
        "type": "scatter",
        "mode": "markers",
        "hovertemplate": "test %{y:.0f}, fresh %{x:.0f}<extra></extra>",
    }
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": "no flattery",
            "x": span,
            "y": span,
            "line": {"color": GREY, "width": 1, "dash": "dot"},
            "hoverinfo": "skip",
        },
        point
        | {
            "name": "a setting",
            "x": fresh[:tries].tolist(),
            "y": test[:tries].tolist(),
            "marker": {"color": GREY, "size": 9, "opacity": 0.6},
        },
        point
        | {
            "name": "the winner",
            "x": [fresh[best]],
            "y": [test[best]],
            "marker": {"color": RED, "size": 17, "symbol": "star"},
        },
    ]
    axes: Spec = {
        "xaxis": titled_axis("UAR on the other 80 clips", range=span),
        "yaxis": titled_axis("UAR on the 20 test clips", range=span),
    }
    return figure(
        traces,
        HEIGHT,
        annotations=[heading("The search whose flattery is most typical", 0.5)],
        showlegend=True,
        legend=LEGEND_BELOW,
        **axes,
    )


FLATTERY = Lesson(
    name="tuning",
    title="How tuning on test labels flatters a score",
    story="Try k random settings θ of AWTSL's weights, score each on a fifth of the target, and report the best. "
    "Then score that winner on the clips that had no say in the choice.",
    control="Settings tried, k",
    stops=_STOPS,
    start=4,
    notice="The reported score keeps climbing after the deserved one has levelled off. The gap is luck, and "
    "sliding a weight until the score rises collects it too.",
    data=voices.ABOUT,
    study=_study,
    draw=_draw,
)
