"""A study page's own widgets. Their values live in the URL, so that a reload finds the same study."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from awtsl_core.studies.grids import DEFAULT_TRIALS
from pages.widgets.common import url
from pages.widgets.common.controls import bound

TRIALS = (8, 12, DEFAULT_TRIALS, 50, 100, 200, 500)


class Settings:
    """Each is a list of texts, under the page's name. A value that is not on offer gives way to the default."""

    def __init__(self, page: str) -> None:
        self.page = page

    def read(self, name: str, default: Sequence[str] = ()) -> list[str]:
        return url.read(f"{self.page}.{name}", default)

    def write(self, name: str, values: Sequence[object]) -> None:
        url.write(f"{self.page}.{name}", values)

    def one(
        self,
        label: str,
        name: str,
        titles: Mapping[Any, str],
        default: Any,
        widget: Callable[..., Any] = st.selectbox,
        then: Callable[[Any], None] = lambda _: None,
        *,
        sticky: bool = True,
        **more: Any,
    ) -> Any:
        """Draw a choice of one of `titles`' keys. `then` is called when the user changes it.

        Unless it is `sticky`, it is kept only once the user has chosen, and until then follows `default`.
        """
        asked = self.read(name)[-1:]
        value = next((option for option in titles if [str(option)] == asked), default)
        if sticky:
            self.write(name, [value])

        def pick(new: Any) -> None:
            self.write(name, [new])
            then(new)

        bound(widget, label, f"{self.page}-{name}", value, pick, options=list(titles), format_func=titles.get, **more)
        return value

    def several(
        self,
        label: str,
        name: str,
        titles: Mapping[str, str],
        default: Sequence[str],
        *,
        sticky: bool = True,
        **more: Any,
    ) -> list[str]:
        values = [value for value in self.read(name, default) if value in titles][: more.get("max_selections")]
        if sticky:
            self.write(name, values)
        menu = {"options": list(titles), "format_func": titles.get, **more}
        bound(st.multiselect, label, f"{self.page}-{name}", values, lambda new: self.write(name, new), **menu)
        return values

    def number(self, label: str, name: str, options: Sequence[int], default: int, **more: Any) -> int:
        return self.one(label, name, {option: str(option) for option in options}, default, st.select_slider, **more)
