"""`awtsl methods`: every method and its parameters."""

import argparse
from dataclasses import asdict

from awtsl_core.commands.options import add_json_option
from awtsl_core.commands.output import print_json
from awtsl_core.experiments.values import show_value
from awtsl_core.methods import METHOD_NAMES, method_class
from awtsl_core.methods.params import Param


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json_option(parser)


def run(args: argparse.Namespace) -> None:
    methods = [method_class(name) for name in METHOD_NAMES]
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
            print(f"    {f'{param.name}={default}':<20}{_allowed(param):<22}{param.help}")


def _allowed(param: Param) -> str:
    return ", ".join(param.choices) or f"{'0, ' * param.zero}{show_value(param.low)} to {show_value(param.high)}"
