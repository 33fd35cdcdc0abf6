"""Matching the features of several corpora, column by column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from awtsl_core.dataset import Dataset
from awtsl_core.errors import InputError


def with_same_columns(corpora: Sequence[Dataset]) -> tuple[list[Dataset], list[str]]:
    """Put the corpora's features in one order: by name where they have names, else by position.

    A column that gave the labels away in one table is left out of all of them.

    Args:
        corpora: The last one that names its columns sets the order.

    Returns:
        The corpora, and sentences that the user should read.

    Raises:
        InputError: They do not have the same features.

    Example:
        >>> (source, target), notes = with_same_columns([source, target])
    """
    corpora = [_without_leaks_of(corpora, corpus) for corpus in corpora]
    model = next((corpus for corpus in reversed(corpora) if corpus.columns), corpora[-1])
    matched = [_with_columns_of(model, corpus) for corpus in corpora]
    notes = []
    if unnamed := [corpus.name for corpus in corpora if not corpus.columns]:
        notes.append(
            f"The features of {' and '.join(sorted(set(unnamed)))} have no names, so they are matched by position. "
            "Check that both sides hold the same features, in the same order and on the same scale."
        )
    return matched, notes


def _without_leaks_of(corpora: Sequence[Dataset], corpus: Dataset) -> Dataset:
    if corpus.columns:
        leaks = {str(name).casefold() for other in corpora if other.columns for name in other.leaks}
        kept = np.array([name.casefold() not in leaks for name in corpus.columns])
    else:  # positions mean the same only in tables that were equally wide
        width = corpus.values.shape[1] + len(corpus.leaks)
        alike = (other for other in corpora if not other.columns and other.values.shape[1] + len(other.leaks) == width)
        places = [place for other in alike for place in other.leaks]
        kept = ~np.isin(np.setdiff1d(np.arange(width), corpus.leaks), places)
    if kept.all():
        return corpus
    if not kept.any():
        raise InputError(f"Every feature of {corpus.name} gives the labels away in another table, so none is left.")
    names = tuple(name for name, keep in zip(corpus.columns, kept, strict=False) if keep)
    return replace(corpus, values=corpus.values[:, kept], columns=names)


def _with_columns_of(model: Dataset, corpus: Dataset) -> Dataset:
    ours, theirs = corpus.values.shape[1], model.values.shape[1]
    if ours != theirs:
        raise InputError(f"{corpus.name} has {ours} features and {model.name} has {theirs}; both need the same set.")
    names, wanted = ([name.casefold() for name in one.columns] for one in (corpus, model))
    if names == wanted or not names:
        return corpus
    position = {name: index for index, name in enumerate(names)}
    if position.keys().isdisjoint(wanted):
        raise InputError(
            f"{corpus.name} ({corpus.columns[0]}, …) and {model.name} ({model.columns[0]}, …) have no column name in "
            "common; both need the same features. If these are the same, give their columns the same names."
        )
    if Counter(names) != Counter(wanted) or len(position) < ours:
        odd = next((name for name in model.columns if name.casefold() not in position), None)
        problem = f"has no column '{odd}', which {model.name} has" if odd else "repeats a column's name"
        raise InputError(f"{corpus.name} {problem}; both need the same features.")
    return replace(corpus, values=corpus.values[:, [position[name] for name in wanted]], columns=model.columns)
