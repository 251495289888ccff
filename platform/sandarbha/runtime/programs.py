"""Running another program to its end."""

import subprocess
from collections.abc import Mapping

from sandarbha.errors import UserError


def run_program(failure: str, *command: object, environment: Mapping[str, str] | None = None) -> None:
    """If it fails, the error is `failure` and the program's last words."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment, check=False)
    if done.returncode:
        cause = (done.stderr.strip().splitlines() or [f"exit code {done.returncode}"])[-1]
        raise UserError(f"{failure} ({cause}).")
