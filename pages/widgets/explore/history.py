"""The History tab: a pinned result to compare with, and every setting tried."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.registry import method_class
from awtsl_core.experiments.result import Result
from awtsl_core.plaintext import for_markdown
from awtsl_core.report.insight.changes import Pin, changes
from awtsl_core.report.summary import describe_params
from pages.widgets.common import state
from pages.widgets.explore import listening

_MOST_KEPT = 500


def record(results: Sequence[Result]) -> None:
    """Note these results among those tried."""
    tried: dict[str, tuple[Experiment, dict[str, Any]]] = st.session_state.setdefault("tried", {})
    for result in results:
        experiment = result.experiment
        row = {
            "UAR": 100 * result.score.uar if result.score else None,
            "method": result.method.title,
            "weights": describe_params(experiment.method, experiment.params),
            "corpora": f"{result.task.source.name} → {result.task.target.name}",
            "set-up": ", ".join(
                [experiment.features, experiment.normalize, experiment.classifier, experiment.protocol]
            ),
            "emotions": ", ".join(experiment.emotions),
        }
        tried.setdefault(experiment.fingerprint, (experiment, row))
    for old in list(tried)[:-_MOST_KEPT]:
        del tried[old]


def pin_button(result: Result) -> None:
    pin: Pin | None = st.session_state.get("pin")
    pinned = pin is not None and pin.fingerprint == result.fingerprint
    st.button(
        "Unpin" if pinned else "Pin",
        icon=":material/keep_off:" if pinned else ":material/keep:",
        type="tertiary",
        help="Keep this result, to see which clips the next ones fix and break.",
        on_click=lambda: st.session_state.update(pin=None if pinned else Pin.of(result)),
    )


def since_pin(result: Result) -> str:
    """A remark for the first screen; empty if there is nothing to compare."""
    pin: Pin | None = st.session_state.get("pin")
    moved = changes(pin, result) if pin and pin.fingerprint != result.fingerprint else None
    if moved is None:
        return ""
    kinds = ("fixed", "broken") if result.task.labelled else ("changed",)
    return f"Since the pin: {', '.join(f'{len(moved[kind])} {kind}' for kind in kinds)}; see History."


def show(results: Sequence[Result]) -> None:
    listed, compared = st.columns([7, 3], gap="medium")
    with listed:
        _show_tried()
    with compared:
        _show_changes(results[0])


def _show_tried() -> None:
    tried = list(st.session_state["tried"].values())[::-1]
    key = f"tried {hash(tried[0][0])}"

    def go_back() -> None:
        if rows := st.session_state[key].selection.rows:
            state.choose([tried[rows[0]][0]])

    st.markdown("##### Settings tried", anchors=False)
    st.caption("Tick a row to go back to it. The best of many tries is an optimistic score.")
    st.dataframe(
        [row for _, row in tried],
        hide_index=True,
        column_config={"UAR": st.column_config.NumberColumn(format="%.1f")},
        on_select=go_back,
        selection_mode="single-row",
        key=key,
    )


def _show_changes(result: Result) -> None:
    st.markdown("##### Against the pin", anchors=False)
    pin: Pin | None = st.session_state.get("pin")
    if pin is None:
        st.caption("Press Pin, then move a slider: the clips that the move fixed and broke are listed here.")
        return
    method = pin.experiment.method
    st.caption(for_markdown(f"Pinned: {method_class(method).title} {describe_params(method, pin.experiment.params)}"))
    moved = changes(pin, result)
    if moved is None:
        st.caption("The pinned result is of another target, so no clip can be compared.")
        return
    kinds = list(moved) if result.task.labelled else ["changed"]
    kind = st.segmented_control(
        "Clips",
        kinds,
        default=kinds[0],
        required=True,
        format_func=lambda kind: f"{len(moved[kind])} {kind}",
        label_visibility="collapsed",
        key=f"moved{len(kinds)}",
    )
    rows = [len(result.task.source) + clip for clip in moved[kind or kinds[0]]]
    listening.clip_list([result], rows, "moved", autoplay=False)
