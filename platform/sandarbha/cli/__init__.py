"""The `sandarbha` command. Commands import what they need late, so that `--help` answers at once."""

import sys

from sandarbha.cli.commands import app
from sandarbha.cli.logs import show_progress
from sandarbha.errors import UserError


def main(*command: str) -> None:
    """`command` goes before the program's own arguments."""
    show_progress()
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app([*command, *sys.argv[1:]], prog_name="sandarbha")
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
