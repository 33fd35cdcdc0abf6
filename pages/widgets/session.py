"""Whose corpora this browser may open."""

import ipaddress
import re
import secrets

import streamlit as st

from awtsl_core.corpora.library import Library

_COOKIE = "awtsl_visitor"
_COOKIE_SECONDS = 365 * 24 * 3600


def hosted() -> bool:
    """Whether other machines can reach the app. With no address set, Streamlit listens on every interface."""
    address = st.get_option("server.address") or ""
    try:
        return not ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address.lower() != "localhost"


def library() -> Library:
    """The owner's library; or when hosted, that of the visitor whose secret is in this browser's cookie."""
    if not hosted():
        return Library()
    sent = st.context.cookies.get(_COOKIE)
    if isinstance(sent, str) and re.fullmatch(r"[0-9a-f]{32}", sent):
        return Library(visitor=sent)
    visitor = st.session_state.setdefault(_COOKIE, secrets.token_hex(16))
    # A script cannot set a response header, so the page sets the cookie. It comes back with the next connection.
    st.html(
        '<div class="awtsl-cookie"></div><style>.stElementContainer:has(.awtsl-cookie) { display: none }</style>'
        f'<script>document.cookie = "{_COOKIE}={visitor}; path=/; max-age={_COOKIE_SECONDS}; SameSite=Lax"'
        ' + (location.protocol === "https:" ? "; Secure" : "")</script>',
        unsafe_allow_javascript=True,
    )
    return Library(visitor=visitor)
