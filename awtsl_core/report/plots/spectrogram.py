"""One clip's spectrogram."""

import numpy as np
import plotly.graph_objects as go

from awtsl_core.audio import SAMPLE_RATE
from awtsl_core.report.plots.canvas import figure

_WINDOW, _MOST_FRAMES, _RANGE_DB = 400, 300, 70


def spectrogram_figure(signal: np.ndarray, height: int = 140) -> go.Figure:
    """25 ms windows, at most 300 of them however long the clip."""
    hop = max(160, len(signal) // _MOST_FRAMES)
    frames = np.lib.stride_tricks.sliding_window_view(signal, _WINDOW)[::hop] * np.hanning(_WINDOW)
    decibels = 20 * np.log10(np.abs(np.fft.rfft(frames)) + 1e-9).T
    trace = {
        "type": "heatmap",
        "z": np.maximum(decibels - decibels.max(), -_RANGE_DB).astype(np.int8),
        "dx": hop / SAMPLE_RATE,
        "dy": SAMPLE_RATE / _WINDOW / 1000,
        "colorscale": "Cividis",
        "showscale": False,
        "hovertemplate": "%{x:.2f} s, %{y:.1f} kHz: %{z} dB<extra></extra>",
    }
    axis = {"automargin": True, "fixedrange": True, "tickfont": {"size": 10}}
    margin = {"l": 0, "r": 0, "t": 0, "b": 0}
    return figure(
        [trace], height, xaxis=axis | {"ticksuffix": " s"}, yaxis=axis | {"ticksuffix": " kHz"}, margin=margin
    )
