"""The `serve` command."""

import signal
import sys
from queue import SimpleQueue
from typing import Annotated, Any

from typer import Argument, Option

from sandarbha.cli.logs import native_output_logged
from sandarbha.errors import UserError, require_extra


def _say(message: object) -> None:
    print(message, file=sys.stderr)


def serve(
    config: Annotated[str | None, Argument(help="A YAML file of models, replicas and limits.")] = None,
    translator: Annotated[list[str] | None, Option(help="A translator's name or folder. May be repeated.")] = None,
    labeller: Annotated[str | None, Option(help="A labeller's folder.")] = None,
    summariser: Annotated[
        str | None, Option("--summariser", "--summary-model", help="For abstractive summaries, such as BART.")
    ] = None,
    index: Annotated[str | None, Option(help="A folder from `index build`.")] = None,
    reranker: Annotated[str | None, Option(help="A cross-encoder for search.")] = None,
    host: Annotated[str, Option(help="Any other address needs SANDARBHA_API_KEYS, or --no-api-key.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535)] = 8000,
    no_api_key: Annotated[bool, Option("--no-api-key", help="Answer anyone who can reach the address.")] = False,
) -> None:
    """Serve translation, legal labelling and search over HTTP, with a page to try them. Ctrl-C stops it."""
    require_extra("serve")
    from sandarbha.files.configs import merge_configs, read_config
    from sandarbha.files.location import Location
    from sandarbha.serving.deploy.graph import serve_locally
    from sandarbha.serving.deploy.plan import DeploymentPlan, plan_deployments

    models = {"labeller": labeller, "summariser": summariser, "index": index, "reranker": reranker}
    flags: dict[str, Any] = {name: {"model": own} for name, own in models.items() if own}
    flags |= ({"translators": translator} if translator else {}) | ({"api_key": "none"} if no_api_key else {})

    def plan() -> DeploymentPlan:
        tree = read_config(Location.of(config)) if config else {}
        if "applications" in tree:
            raise UserError(f"{config}: is for `serve deploy`. Here, give a file with only what is under its `args`.")
        return plan_deployments(merge_configs(tree, flags), config or "Options")

    signals: SimpleQueue[int] = SimpleQueue()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job would ignore it
    signal.signal(signal.SIGUSR1, lambda number, _: signals.put(number))
    first = plan()
    _say(f"Starting {', '.join(first.deployments)}.")
    try:
        with native_output_logged(), serve_locally(first, host, port) as roll_out:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            _say(f"Serving at http://{f'[{host}]' if ':' in host else host}:{port}")
            while signals.get():
                try:
                    roll_out(plan())
                    _say("The new models are serving.")
                except UserError as error:
                    _say(f"{error}\nThe old models are still serving.")
    except KeyboardInterrupt:
        _say("Stopped.")
