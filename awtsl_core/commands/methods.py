"""`awtsl methods`: every method and its parameters."""

import argparse
from dataclasses import asdict

from awtsl_core.commands.options import Register, add_json_option
from awtsl_core.commands.output import print_json
from awtsl_core.experiments.registry import method_class
from awtsl_core.experiments.values import show_value
from awtsl_core.methods import METHOD_NAMES
from awtsl_core.methods.params import Param
from awtsl_core.runtime.plugins import entry_points


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--methods", "--method", action=Register, metavar="FILE.py:Class", help="list only these")
    add_json_option(parser)


def run(args: argparse.Namespace) -> None:
    methods = [method_class(name) for name in args.methods or METHOD_NAMES]
    if args.json:
        facts = ("name", "title", "summary", "reconstruction", "max_clips")
        print_json(
            [
                {fact: getattr(method, fact) for fact in facts}
                | {"params": list(map(asdict, method.parameters().values()))}
                for method in methods
            ]
        )
        return
    for method in methods:
        print(f"{method.name}: {method.summary}{' Reconstructed from incomplete sources.' * method.reconstruction}")
        for param in method.parameters().values():
            default = "auto" if param.default is None else show_value(param.default)
            print(f"    {f'{param.name}={default}':<19} {_usual(param):<22}{param.help}")
    if not args.methods and (installed := entry_points("methods")):
        print(f"Installed, for --method: {', '.join(installed)}")


def _usual(param: Param) -> str:
    return ", ".join(param.choices) or f"{'0, ' * param.zero}{show_value(param.low)} to {show_value(param.high)}"
