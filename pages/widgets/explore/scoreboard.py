"""The three scores, the change since the last move, and what must be said beside them."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from awtsl_core.experiments.references import speaker_independent
from awtsl_core.experiments.result import Result
from awtsl_core.experiments.scores import Score
from awtsl_core.plaintext import for_markdown
from awtsl_core.report.plots.overview import titles
from awtsl_core.report.summary import describe_score
from pages.widgets.explore.history import since_pin


def show(results: Sequence[Result]) -> None:
    first = results[0]
    with st.container(horizontal=True, key="scores"):
        if first.unadapted:
            for slot, (result, title) in enumerate(zip(results, titles(results)[1:], strict=True)):
                hint = "Unweighted average recall: the mean of each emotion's recognition rate."
                _card(title, result.score, hint, _change(slot, result))
            _card("No adaptation", first.unadapted, "The same clips and normalisation, with no method.")
            how = "on its other speakers" if speaker_independent(first.task) else "on other clips; speakers are unknown"
            _card(
                "Trained in the target",
                first.within_target,
                f"A ceiling: cross-validated with the target's labels, {how}.",
            )
        else:
            for result, title in zip(results, titles(results)[1:], strict=True):
                _plain_card(f"{title} · mean confidence", f"{result.confidence.mean():.0%}", "Clips lists each one")
            agreed = (first.predicted == first.unadapted_predicted).mean()
            _plain_card("Agrees with no adaptation", f"{agreed:.0%}", f"of {len(first.predicted):,} clips")
    st.caption(for_markdown(" ".join(_remarks(results))))
    with st.container():
        if notes := dict.fromkeys(note for result in results for note in result.notes):
            st.info("  \n".join(map(for_markdown, notes)), icon=":material/info:")


def _card(title: str, score: Score | None, hint: str, change: float | None = None) -> None:
    value, detail = (f"{100 * score.uar:.1f}", describe_score(score)) if score else ("–", "too few labelled clips")
    moved = {}
    if change is not None:
        color = "normal" if round(change, 3) else "off"
        moved = {"delta": f"{100 * change:+.1f}", "delta_color": color, "delta_description": "since the last move"}
    _plain_card(f"{title} · UAR", value, detail, help=hint, **moved)


def _plain_card(title: str, value: str, detail: str, **more: Any) -> None:
    with st.container(border=True, gap=None, height="stretch"):
        st.metric(title, value, **more)
        st.caption(detail)


def _change(slot: int, result: Result) -> float | None:
    """In UAR, since the last different result on the same target clips."""
    assert result.score
    clips = hash(tuple(result.task.target.files)), result.task.target.name
    last = st.session_state.get(f"last{slot}")
    if last is None or last["result"] != result.fingerprint:
        change = result.score.uar - last["uar"] if last and last["clips"] == clips else None
        last = {"result": result.fingerprint, "clips": clips, "uar": result.score.uar, "change": change}
        st.session_state[f"last{slot}"] = last
    return last["change"]


def _remarks(results: Sequence[Result]) -> list[str]:
    task = results[0].task
    remarks = [f"{len(task.source):,} → {len(task.target):,} clips."]
    if task.other_emotions:
        remarks.append(f"Labels keep out {task.other_emotions:,} target clips of other emotions.")
    if not task.labelled:
        remarks.append("The target has no labels, so there is no score.")
    if len({result.selected_by for result in results}) > 1:
        remarks += [f"{title}: {one.caveats[0]}" for one, title in zip(results, titles(results)[1:], strict=True)]
        remarks += results[0].caveats[1:]
    else:
        remarks += results[0].caveats
    remarks.append(since_pin(results[0]))
    if task.skipped:
        remarks.append(f"Files skipped: {len(task.skipped):,}; see Clips.")
    return remarks
