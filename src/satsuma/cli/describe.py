"""`satsuma describe`: what the reader makes of a file."""

import argparse

from satsuma.cli import output, reading

HELP = "show how a file is read: each column's role, kind and values"


def add_flags(parser: argparse.ArgumentParser) -> None:
    """The file, and how to read it."""
    parser.add_argument("data", metavar="DATA", help=reading.DATA_HELP)
    reading.add_flags(parser)


def run(given: argparse.Namespace) -> None:
    """Print a line for every column."""
    data = reading.read(given.data, given)
    output.show(data.describe()._grids())
