"""`awtsl corpora`: list, show, add, download, relabel and remove corpora."""

import argparse
import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from awtsl_core.errors import InputError

if TYPE_CHECKING:
    from awtsl_core.corpora.library import Library

Report = tuple[Any, list[str]]  #: for --json, and for people


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON value")
    parser.set_defaults(corpora_action=_list)
    actions = parser.add_subparsers(metavar="ACTION")

    def action(function: Any, help: str) -> argparse.ArgumentParser:
        sub = actions.add_parser(function.__name__.lstrip("_"), help=help, description=help)
        sub.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON value")
        sub.set_defaults(corpora_action=function)
        return sub

    action(_list, "list the corpora that have names (the default)")
    show = action(_show, "show what is understood of a corpus, without extracting features")
    show.add_argument("corpus", help="a name, a folder, a list of files or a feature table")
    add = action(_add, "give a name to a folder, a zip, a list of files or a feature table")
    add.add_argument("path")
    download = action(_download, "fetch and add the official archive of a public corpus")
    download.add_argument("which", metavar="{emodb,ravdess}")
    download.add_argument("--accept-terms", action="store_true", help="do not ask about the corpus's terms")
    relabel = action(_relabel, "change a corpus's labels, its folder levels, or the columns that it keeps")
    relabel.add_argument("corpus")
    relabel.add_argument("changes", nargs="*", metavar="FOUND=LABEL", help="as in calm=neutral; calm= drops the label")
    relabel.add_argument("--reset", action="store_true", help="first undo every earlier change")
    action(_remove, "forget a corpus; your own files are never deleted").add_argument("corpus")
    for sub in (add, download):
        sub.add_argument("--name", default="", help="what to call it")
    for sub in (add, relabel):
        for role in ("speaker", "label"):
            help = f"the folder level that is the {role}, from 1 at the top; 0 for none"
            sub.add_argument(f"--{role}-level", type=int, metavar="N", help=help)
        help = "use this column of a table as a feature, though it was left out; repeatable"
        sub.add_argument("--keep-column", action="append", default=[], metavar="NAME", help=help)


def run(args: argparse.Namespace) -> None:
    from awtsl_core.corpora.library import Library

    data, lines = args.corpora_action(Library(), args)
    # A file's name may hold the codes that drive a terminal.
    shown = ("".join(char if char.isprintable() else "?" for char in line) for line in lines)
    print(json.dumps(data) if args.json else "\n".join(shown))


def _list(library: "Library", args: argparse.Namespace) -> Report:
    added = library.added()
    rows = [
        {"name": name, "path": added[name].path if name in added else "", "synthetic": name not in added}
        for name in library.names()
    ]
    width = max(map(len, library.names()))
    kinds = {True: "synthetic voices, built in", False: "a stored copy"}
    return rows, [f"{row['name']:{width}}  {row['path'] or kinds[bool(row['synthetic'])]}" for row in rows]


def _show(library: "Library", args: argparse.Namespace) -> Report:
    return _describe(library, args.corpus)


def _add(library: "Library", args: argparse.Namespace) -> Report:
    from awtsl_core.corpora.corpus import Reading

    reading = Reading({}, args.speaker_level, args.label_level, args.keep_column)
    return _describe(library, library.add(args.path, args.name, reading))


def _download(library: "Library", args: argparse.Namespace) -> Report:
    from awtsl_core.commands.output import progress_bar
    from awtsl_core.corpora.downloads import find_download
    from awtsl_core.corpora.limits import size_in_words

    download = find_download(args.which)
    about = f"{download.title}: {download.about}, {size_in_words(download.size)}.\nMade by {download.credit}."
    print(f"{about}\nTerms: {download.terms} See {download.page}", file=sys.stderr)
    if not args.accept_terms:
        if not sys.stdin.isatty():
            raise InputError("Read the terms above, then run this again with --accept-terms.")
        print("Accept the terms and download? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InputError("The terms were not accepted, so nothing was downloaded.")
    with progress_bar("Downloading", "B") as progress:
        name = library.download(args.which, args.name, progress)
    return _describe(library, name)


def _relabel(library: "Library", args: argparse.Namespace) -> Report:
    from awtsl_core.corpora.corpus import Reading

    entry = library.added().get(args.corpus)
    reading = asdict(entry.reading if entry and not args.reset else Reading())
    for change in args.changes:
        found, equals, label = change.partition("=")
        if not equals:
            raise InputError(f"{change} is not of the form FOUND=LABEL, such as calm=neutral.")
        reading["mapping"][found] = label
    reading |= {level: given for level in ("speaker_level", "label_level") if (given := vars(args)[level]) is not None}
    reading["keep_columns"] = list(dict.fromkeys(reading["keep_columns"] + args.keep_column))
    library.reread(args.corpus, Reading(**reading))
    return _describe(library, args.corpus)


def _remove(library: "Library", args: argparse.Namespace) -> Report:
    library.remove(args.corpus)
    return {"removed": args.corpus}, [f"Removed {args.corpus}. Your own files are untouched."]


def _describe(library: "Library", spec: str) -> Report:
    from awtsl_core.commands.output import progress_bar
    from awtsl_core.corpora.inspection import inspect
    from awtsl_core.corpora.tables.content import listed

    corpus = library.open(spec)
    with progress_bar("Checking") as progress:
        found = inspect(corpus, progress)
    changed = {
        old: clip.label for old, clip in zip(corpus.found_labels, corpus.clips, strict=True) if old != clip.label
    }
    data = {
        "name": corpus.name,
        "layout": corpus.layout,
        "synthetic": corpus.synthetic,
        "clips": len(found.clips),
        "labels": found.labels,
        "speakers": found.speakers,
        "seconds": round(float(found.seconds.sum()), 2) if len(found.seconds) else None,
        "mapping": changed,
        "levels": corpus.levels,
        "notes": corpus.notes,
        "skipped": [asdict(skipped) for skipped in found.skipped],
    }
    facts = [
        ("Layout", corpus.layout + (" (synthetic voices)" if corpus.synthetic else "")),
        ("Clips", f"{len(found.clips):,}"),
        ("Length", found.lengths_in_words),
        ("Labels", listed([f"{label or 'none'} ({count})" for label, count in found.labels.items()], 30)),
        ("Changed", ", ".join(f"{old or 'none'} → {new or 'none'}" for old, new in changed.items())),
        ("Speakers", listed([f"{name or 'unknown'} ({count})" for name, count in found.speakers.items()], 30)),
        *((f"Level {level}", listed(names)) for level, names in enumerate(corpus.levels, 1)),
        *(("Note", note) for note in corpus.notes),
        *(("Skipped", f"{skipped.file}: {skipped.reason}") for skipped in found.skipped),
    ]
    return data, [corpus.name, *(f"  {title:9} {text}" for title, text in facts if text)]
