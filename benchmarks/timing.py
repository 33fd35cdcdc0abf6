"""What the benchmarks share: the corpora, a stopwatch, and the table that they print."""

import itertools
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

NAMES = ("emodb", "emovo", "ravdess")
ALL_NAMES = (*NAMES, "banglaser", "nemo")

#: What was timed, our seconds, the peer's name, its seconds if there is a peer, and the target.
Race = tuple[str, float, str, float | None, str]


def corpus(name: str) -> str:
    """The path of one of the real corpora: its list of clips if it has one, or else its folder."""
    if not os.environ.get("AWTSL_CORPORA"):
        sys.exit(f"Set AWTSL_CORPORA to a folder that holds {', '.join(ALL_NAMES)}.")
    folder = Path(os.environ["AWTSL_CORPORA"]) / name
    return str(listed if (listed := folder.with_suffix(".csv")).is_file() else folder)


def six_pairs() -> list[tuple[str, str]]:
    return list(itertools.permutations(map(corpus, NAMES), 2))


def seconds(work: Callable[[], object], repeats: int = 3, before: Callable[[], object] = lambda: None) -> float:
    """The median wall-clock time of `work`. `before` runs untimed ahead of each repeat."""
    times = []
    for _ in range(repeats):
        before()
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, a row as soon as it is ready."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def print_races(title: str, races: Iterable[Race]) -> None:
    print_table(
        title,
        ["What", "Ours", "Peer", "Peer's time", "Ratio", "Target"],
        (
            [what, f"{ours:.3g} s", peer, *((f"{theirs:.3g} s", f"{theirs / ours:.1f}×") if theirs else ("", "")), goal]
            for what, ours, peer, theirs, goal in races
        ),
    )
