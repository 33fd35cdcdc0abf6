"""Putting a figure on a page."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

from awtsl_core.plots.canvas import CONFIG


def show(figure: go.Figure, name: str, **options: Any) -> Any:
    """`name` is read out for the figure, and names its SVG or PNG file. `options` go to `st.plotly_chart`."""
    return st.plotly_chart(figure, alt=name, config=CONFIG, **options)
