"""The command line, as `python -m sandarbha`."""

from sandarbha.cli import main

main()
