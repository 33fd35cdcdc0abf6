"""Putting a figure or a download on a page."""

from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from awtsl_core.report.plots.canvas import CONFIG


def show(figure: go.Figure, name: str, **options: Any) -> Any:
    """`name` is read out for the figure, and names its SVG or PNG file. `options` go to `st.plotly_chart`."""
    return st.plotly_chart(figure, alt=name, config=CONFIG, **options)


def download(label: str, make: Callable[[], str], file_name: str, mime: str) -> None:
    """The file is made only when the button is pressed."""
    st.download_button(label, make, file_name, mime, on_click="ignore", icon=":material/download:")
