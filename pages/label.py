"""Label: emotions for your own recordings, which you can correct, export and keep as a model."""

import streamlit as st

from awtsl_core.labelling.inbox import Inbox
from pages.widgets.common import frame
from pages.widgets.common.session import library
from pages.widgets.label import learning, recordings, results

frame.enter()

inbox = Inbox(library())
with st.sidebar:
    teacher = learning.choose(inbox)
with st.container(key="explore"):
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Which emotions are in your recordings?", anchor=False, width="stretch")
        toolbar = st.container(horizontal=True, width="content")
    recordings.add_panel(inbox)
    with toolbar:
        recordings.remove_button(inbox)
    if labels := learning.label(teacher, inbox):
        results.show(labels, inbox, toolbar, relabels=teacher.model is None)
    else:
        st.caption(
            "Each clip gets an emotion, with every emotion's probability. A recording over 20 s is cut at its pauses "
            "and shown as a timeline. Confirm or correct a few clips, and the rest learn from them. Recordings stay "
            "on the machine that runs this app, until you remove them."
        )
