"""The `serve` command."""

import signal
from queue import SimpleQueue
from typing import Annotated

from typer import Argument, Option, echo

from sandarbha.cli.logs import native_output_logged
from sandarbha.cli.options import Text, Texts
from sandarbha.errors import UserError, require_extra


def serve(
    config: Annotated[Text, Argument(help="A YAML file of models, replicas and limits. Options override it.")] = None,
    translator: Annotated[Texts, Option(help="A translation model's name or folder. May be repeated.")] = None,
    glossary: Annotated[Text, Option(help="A CSV file of terms with their fixed translations.")] = None,
    labeller: Annotated[Text, Option(help="The folder of a trained labeller, for legal orders.")] = None,
    facts: Annotated[bool, Option("--facts", help="Serve the facts of legal orders, even with no labeller.")] = False,
    summariser: Annotated[Text, Option("--summariser", "--summary-model", help="A model to reword summaries.")] = None,
    index: Annotated[Text, Option(help="A folder from `index build`, for search.")] = None,
    reranker: Annotated[Text, Option(help="A cross-encoder that reranks search results.")] = None,
    index_translator: Annotated[Text, Option(help="A model that translates the verses that are shown.")] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535, help="The port to listen on.")] = 8000,
    cors_origin: Annotated[Texts, Option(help="A site whose pages may call the server. May be repeated.")] = None,
    no_api_key: Annotated[bool, Option("--no-api-key", help="Answer anyone who can reach the address.")] = False,
) -> None:
    """Serve translation, legal labelling and search over HTTP, with a page to try them.

    Any address but loopback needs keys in SANDARBHA_API_KEYS, or --no-api-key.
    Ctrl-C stops the server. SIGUSR1 makes it read CONFIG again and roll out the models that it names.
    """
    require_extra("serve")
    from sandarbha.files.configs import merge_configs, read_config
    from sandarbha.files.location import Location
    from sandarbha.serving.deploy.graph import serve_locally
    from sandarbha.serving.deploy.plan import DeploymentPlan, plan_deployments

    models = {"labeller": labeller, "summariser": summariser, "index": index, "reranker": reranker}
    overrides: dict[str, object] = {section: {"model": model} for section, model in models.items() if model}
    overrides |= ({"translators": translator} if translator else {}) | ({"api_key": "none"} if no_api_key else {})
    overrides |= ({"glossary": glossary} if glossary else {}) | ({"cors_origins": cors_origin} if cors_origin else {})
    overrides |= {"facts": True} if facts else {}

    def read_plan() -> DeploymentPlan:
        tree = read_config(Location.of(config)) if config else {}
        if "applications" in tree:
            raise UserError(f"{config}: is for `serve deploy`. Here, give a file with only what is under its `args`.")
        tree = merge_configs(tree, overrides)
        if index_translator:
            section = tree.get("index") or {}
            section = section if isinstance(section, dict) else {"model": section}
            tree["index"] = section | {"translator": index_translator}
        return plan_deployments(tree, config or "Options")

    reload_signals: SimpleQueue[int] = SimpleQueue()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job would ignore it
    signal.signal(signal.SIGUSR1, lambda number, _: reload_signals.put(number))
    plan = read_plan()
    echo(f"Starting {', '.join(plan.deployments)}.", err=True)
    try:
        with native_output_logged(), serve_locally(plan, host, port) as roll_out:
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # after Ray starts, which sets its own handler
            echo(f"Serving at http://{f'[{host}]' if ':' in host else host}:{port}", err=True)
            while reload_signals.get():
                try:
                    roll_out(read_plan())
                    echo("The new models are serving.", err=True)
                except UserError as error:
                    echo(f"{error}\nThe old models are still serving.", err=True)
    except KeyboardInterrupt:
        echo("Stopped.", err=True)
