"""The one place that turns the server's paths into what a visitor may see."""

import os
import re
from collections import Counter
from collections.abc import Iterable

from awtsl_core.runtime.workspace import workspace

#: How a path begins that is absolute, or that leaves its corpus's folder.
_ROOT = r"(?:(?:file:/*)?(?:[A-Za-z]:)?|~\w*|\.\.)[/\\]"

#: Such a path's folders, within a sentence. Their names may hold spaces; they end where a path or clause begins.
_FOLDERS = re.compile(rf"""(?<![^\s'"(\[=]){_ROOT}(?:(?:(?![\s'"(]{_ROOT}|; )[^/\\\n])*[/\\])*""")


def public_text(text: str) -> str:
    """Take the server's folders out of a message, and leave its files' own names.

    Args:
        text: An error, a note or the reason why a file was skipped.

    Returns:
        The text for a visitor.

    Example:
        >>> public_text("/srv/my models/model.safetensors is damaged.")
        'model.safetensors is damaged.'
    """
    for folder in (workspace.model_folder, str(workspace.home)):
        if folder:  # the last part of a folder's path is no more public than the rest
            spellings = {os.path.normpath(folder), os.path.abspath(os.path.expanduser(folder))}  # noqa: PTH100, PTH111
            for spelling in sorted(spellings, key=len, reverse=True):
                whole = rf"""(?<![^\s'"(\[=]){re.escape(spelling)}(?=[/\\\s'"),;:]|\.?$)"""
                text = re.sub(whole, "/…", text)
    return _FOLDERS.sub("", text)


def public_names(names: Iterable[str]) -> dict[str, str]:
    """Name each file that lies outside its corpus's folder by its own name alone, and keep different files apart.

    Args:
        names: Files, as a list or a table gives them.

    Returns:
        The name to show for each one that must change.

    Example:
        >>> public_names(["sad/1.wav", "/srv/anna/1.wav", "/srv/ben/1.wav"])
        {'/srv/anna/1.wav': '1.wav', '/srv/ben/1.wav': '1.wav (2)'}
    """
    distinct = dict.fromkeys(names)
    outside = [name for name in distinct if re.match(_ROOT, name)]
    uses = Counter(distinct.keys() - outside)
    shown = {}
    for path in outside:
        name = re.split(r"[/\\]", path)[-1] or "a folder"
        uses[name] += 1
        shown[path] = name if uses[name] == 1 else f"{name} ({uses[name]})"
    return shown
