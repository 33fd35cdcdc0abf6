"""Change how a corpus is read, or remove it."""

import streamlit as st

from awtsl_core.corpora.catalogue import Added
from awtsl_core.corpora.corpus import Corpus, Reading
from awtsl_core.corpora.inspection import label_order
from awtsl_core.corpora.labels import EMOTIONS
from awtsl_core.corpora.library import Library
from awtsl_core.corpora.tables.content import listed
from awtsl_core.plaintext import for_markdown
from pages.widgets.common.session import refusals_shown

_MOST_LABELS = 48
_NO_LABEL = "(no label)"
_GUESS = -1


def remove_button(corpora: Library, added: Added) -> None:
    with st.popover("Remove", icon=":material/delete:", type="tertiary", key=f"corpora_remove_{added.name}"):
        st.markdown(
            "The stored copy is deleted; your originals are not." if added.copy else "Your files are not deleted."
        )
        if st.button(f"Remove {for_markdown(added.name)}", type="primary"):
            with refusals_shown():
                corpora.remove(added.name)
                st.rerun()


def edit_reading(corpora: Library, corpus: Corpus, added: Added | None) -> None:
    if added is None:
        st.caption("Only a corpus that you added can be changed.")
        return
    found = sorted(set(corpus.found_labels) - {""}, key=label_order)
    if not (found or corpus.levels or corpus.optional_columns):
        st.caption("To label these clips, put a CSV or Excel list of file, label and speaker with them.")
        return
    reading = added.reading
    with st.form(f"corpora_reading_{corpus.version}", border=False):
        speaker_level, label_level = reading.speaker_level, reading.label_level
        if corpus.levels:
            speakers, labels = st.columns(2)
            with speakers:
                speaker_level = _level("Folders that are speakers", corpus, speaker_level)
            with labels:
                label_level = _level("Folders that are labels", corpus, label_level)
        mapping = dict(reading.mapping)
        for start in range(0, min(len(found), _MOST_LABELS), 4):
            for column, label in zip(st.columns(4), found[start : start + 4], strict=False):
                with column:
                    mapping[label] = _label(label, mapping.get(label, label), found, corpus.version)
        if len(found) > _MOST_LABELS:
            st.caption("Change the other labels with `awtsl corpora relabel`.")
        keep = [column for column in reading.keep_columns if column in corpus.optional_columns]
        if corpus.optional_columns:
            hint = "These were left out, by their names or because they can give the labels away."
            keep = st.multiselect("Use as features after all", corpus.optional_columns, keep, help=hint)
        if st.form_submit_button("Save", type="primary"):
            changes = {old: new for old, new in mapping.items() if old != new}
            with refusals_shown():
                corpora.reread(added.name, Reading(changes, speaker_level, label_level, keep))
                st.rerun()


def _level(title: str, corpus: Corpus, current: int | None) -> int | None:
    names = {_GUESS: "Work it out", 0: "None"}
    names |= {level: f"Level {level}: {listed(folders, 3)}" for level, folders in enumerate(corpus.levels, 1)}
    index = list(names).index(current) if current in names else 0
    level = st.selectbox(title, list(names), index, format_func=names.__getitem__, key=f"{title} {corpus.version}")
    return None if level == _GUESS else level


def _label(found: str, current: str, others: list[str], version: str) -> str:
    options = list(dict.fromkeys([current or _NO_LABEL, *EMOTIONS, *others[:_MOST_LABELS], _NO_LABEL]))
    chosen = st.selectbox(f"{for_markdown(found)} is", options, accept_new_options=True, key=f"{found} {version}")
    return "" if chosen in (None, _NO_LABEL) else str(chosen)
