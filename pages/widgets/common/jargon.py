"""Plain names first, with the field's term after them as a link to its lesson."""

from awtsl_core.experiments.references import CHANCE, IN_TARGET, NORMALISED, SOURCE_ONLY
from awtsl_core.methods.params import Param
from awtsl_core.plaintext import for_markdown

#: By "method.parameter", the lesson that shows what it does.
_LESSONS = {
    **{f"awtsl-guided.{name}": "guided" for name in ("alpha", "beta", "gamma", "lambda")},
    **{f"{method}.{name}": name for method in ("awtsl", "awtsl-literal") for name in ("alpha", "beta", "gamma")},
    "tsnmf.lambda": "lambda",
}
#: By a rung's name: what it means, and its lesson.
RUNGS = {
    CHANCE: ("guessing", None),
    SOURCE_ONLY: ("not adapted", "shift"),
    NORMALISED: ("features rescaled", "normalisation"),
    IN_TARGET: ("with its labels", None),
}
#: By a method's name.
METHOD_LESSONS = {"awtsl-guided": "guided", "awtsl": "gains", "awtsl-literal": "steps", "tsnmf": "lambda"}


def linked(term: str, lesson: str | None) -> str:
    """Markdown. The lesson opens in another tab, so the experiment stays as it is."""
    return f"[{for_markdown(term)}](learn?lesson={lesson})" if lesson else for_markdown(term)


def slider_label(method: str, param: Param) -> str:
    words = for_markdown(param.label or param.name.replace("_", " ").capitalize())
    if len(param.symbol) > 3 or param.symbol.lower() == param.name:
        return words
    return f"{words} · {linked(param.symbol, _LESSONS.get(f'{method}.{param.name}'))}"
