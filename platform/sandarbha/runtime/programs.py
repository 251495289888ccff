"""Running another program, and reporting its failure as a user's error."""

import subprocess
from collections.abc import Mapping

from sandarbha.errors import UserError


def run_program(failure: str, *command: object, environment: Mapping[str, str] | None = None) -> None:
    """Run a command to its end, hiding its output. If it fails, raise `failure` with the last line of its stderr."""
    process = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment, check=False)
    if process.returncode:
        cause = (process.stderr.strip().splitlines() or [f"exit code {process.returncode}"])[-1]
        raise UserError(f"{failure} ({cause}).")
