"""Skipped files as lines of text."""

from collections.abc import Sequence

from awtsl_core.dataset import Skipped

_MOST = 50


def skipped_lines(skipped: Sequence[Skipped]) -> list[str]:
    lines = [f"Skipped {one.file}: {one.reason}" for one in skipped[:_MOST]]
    return lines + [f"Skipped {len(skipped) - _MOST:,} more; --json lists them all."] * (len(skipped) > _MOST)
