"""The `awtsl` command. Only the chosen command's module is imported, which keeps `--help` quick."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from awtsl_core.errors import InputError, TooLargeError

#: Each is a module in `commands`, with `add_arguments(parser)` and `run(args)`.
COMMANDS = {
    "run": "run one experiment, or replay a run file",
    "predict": "label recordings, or a corpus that has no labels",
    "tune": "search a method's weights",
    "compare": "run methods on every ordered pair of corpora",
    "extract": "write every clip's features to a table",
    "corpora": "list, inspect, add and remove corpora",
    "methods": "list the methods and their parameters",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[:1].upper()}{message[1:]}; see {self.prog} --help.")


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status 2 means a fault in the input, which is one sentence on standard error."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows would have a code page with no α or →
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    name = words.pop(0) if words and words[0] in COMMANDS else "app"
    command = import_module(f"awtsl_core.commands.{name}")
    parser = _top_parser() if name == "app" else _Parser(prog=f"awtsl {name}", description=COMMANDS[name].capitalize())
    command.add_arguments(parser)
    try:
        if name == "app" and words and not words[0].startswith("-"):
            raise InputError(f"There is no command '{words[0]}'; choose from {', '.join(COMMANDS)}.")
        args = parser.parse_args(words)
        if "model_dir" in args:
            from awtsl_core.runtime.workspace import workspace

            workspace.chosen_model_folder = args.model_dir
        command.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python reports it again as it exits
        return 141
    except TooLargeError as error:
        print(f"{error} Take a subsample with --max-clips {error.limit}.", file=sys.stderr)
        return 2
    except (InputError, OSError) as error:
        print(" ".join(str(error).splitlines()), file=sys.stderr)
        return 2
    except MemoryError:
        print("Memory ran out; free some, or take fewer clips with --max-clips.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _top_parser() -> argparse.ArgumentParser:
    return _Parser(
        prog="awtsl",
        usage="awtsl [--port N] [--host ADDRESS] [--allow-host NAME] [--no-browser] "
        "[--method FILE.py:Class]\n       awtsl COMMAND ...",
        description="Cross-corpus speech emotion recognition. With no command, this opens the app.",
        epilog="commands:\n" + "\n".join(f"  {name:<10}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
