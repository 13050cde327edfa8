"""Value types for the command line."""

import argparse


def positive_int(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def port_number(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"expected a port from 1 to 65535, not {text!r}")
    return int(text)


def add_kitchen_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--kitchen", default="", metavar="NAME_OR_DIR", help="by default the two toy kitchens"
    )


def add_launch_arguments(parser: argparse.ArgumentParser) -> None:
    from lmm3dp.launch_arguments import help_text

    parser.add_argument("arguments", nargs="*", metavar="name:=value")
    parser.epilog, parser.formatter_class = help_text(), argparse.RawTextHelpFormatter
