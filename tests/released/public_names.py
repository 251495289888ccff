"""Describe the public interface as a flat table of names. Run it to print a release's table: see README.md.

Records are named by how a caller reaches them, as in `corpus.plan_build().issues`, so their classes may be renamed.
"""

import dataclasses
import importlib
import inspect
import json
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import httpx
import typer
from pydantic import BaseModel

STORED = Path(__file__).with_name("format_1")
REQUIRED = "<required>"
PACKAGES = ("corpus", "documents", "legal", "retrieval", "serving", "translation", "workflows")
# The methods and properties that docs/reference/python.md gives for each class that is not a plain record.
MEMBERS = {
    "Corpus": "open languages problems report rows",
    "Index": "ids search rank",
    "Labeller": "__init__ label_file label_text label_sentences",
    "Scorer": "__init__ score",
    "Summariser": "__init__ summarize personas",
    "Translator": "__init__ translate",
}
# Each kind of config is told by keys that only it has together.
CONFIGS = {
    "translation": {"task", "directions"},
    "retrieval": {"task", "architecture"},
    "legal": {"task", "classifier"},
    "legal-pretraining": {"task", "data.language", "data.max_tokens"},
    "sweep": {"grid", "sample"},
    "serve": {"translators", "gateways"},
}


def plain(value):
    """A default as JSON, without the name of any class."""
    if value is inspect.Parameter.empty:
        return REQUIRED
    if isinstance(value, BaseModel):
        return "<section>"
    return json.loads(json.dumps(value))


def types_in(hint):
    yield hint
    for argument in get_args(hint) if get_origin(hint) is not Literal else ():
        yield from types_in(argument)


def choices(name, hint):
    for literal in (part for part in types_in(hint) if get_origin(part) is Literal):
        for choice in get_args(literal):
            yield f"{name} = {choice}", "choice"


def config_keys(model, prefix=""):
    for key, field in model.model_fields.items():
        yield prefix + key, REQUIRED if field.is_required() else plain(field.get_default(call_default_factory=True))
        yield from choices(prefix + key, field.annotation)
        for section in types_in(field.annotation):
            if inspect.isclass(section) and issubclass(section, BaseModel):
                # A section's default may differ from its class's, as the served reader's queue does.
                given = field.default.model_dump(exclude_unset=True) if isinstance(field.default, BaseModel) else {}
                defaults = {f"{prefix}{key}.{name}": value for name, value in given.items()}
                yield from (dict(config_keys(section, f"{prefix}{key}.")) | defaults).items()


def record_fields(name, hint):
    """The fields and properties of the records in a type, and of those that they hold."""
    for record in filter(inspect.isclass, types_in(hint)):
        is_tuple = hasattr(record, "_fields")
        if record.__name__ in MEMBERS or not (is_tuple or dataclasses.is_dataclass(record)):
            continue
        members = {key: hint for key, hint in get_type_hints(record).items() if not key.startswith("_")}
        for position, (key, field_hint) in enumerate(members.items()):
            yield f"{name}.{key}", f"item {position}" if is_tuple else "attribute"
            if key != "files":  # an edition's are the product's own kind of path
                yield from record_fields(f"{name}.{key}", field_hint)
        for key, member in inspect.getmembers(record):
            if isinstance(member, property | cached_property) and not key.startswith("_"):
                yield f"{name}.{key}", "attribute"


def parameters(name, function):
    given = [parameter for parameter in inspect.signature(function).parameters.values() if parameter.name != "self"]
    for position, parameter in enumerate(given):
        kind = parameter.kind.description + ("" if parameter.kind is parameter.KEYWORD_ONLY else f" {position}")
        yield f"{name}({parameter.name})", [kind, plain(parameter.default)]
        yield from choices(f"{name}({parameter.name})", parameter.annotation)


def describe_function(name, function):
    yield name, "callable"
    yield from parameters(name, function)
    yield from record_fields(f"{name}()", get_type_hints(function).get("return"))


def describe_class(name, cls):
    yield name, "class"
    if issubclass(cls, Exception):
        for base in cls.__mro__[1:-2]:
            yield f"{name} is a {base.__name__}", "base"
    elif issubclass(cls, BaseModel):
        yield from config_keys(cls, f"{name}.")
    elif cls.__name__ in MEMBERS:
        for key in MEMBERS[cls.__name__].split():
            if inspect.isroutine(member := getattr(cls, key, None)):
                yield from describe_function(f"{name}.{key}", member)
            elif member is not None:
                yield f"{name}.{key}", "attribute"
    else:
        yield from record_fields(name, cls)
        if cls.__name__ == "Settings":  # the one dataclass that callers make
            yield from parameters(name, cls)


def python_names():
    for package in ("sandarbha", *(f"sandarbha.{name}" for name in PACKAGES)):
        module = importlib.import_module(package)
        for key in module.__all__:
            name, value = f"{package}.{key}".removeprefix("sandarbha."), getattr(module, key)
            if inspect.isclass(value):
                yield from describe_class(name, value)
            elif callable(value):
                yield from describe_function(name, value)
            else:
                yield name, "attribute"
    from sandarbha.corpus import Corpus
    from sandarbha.workflows import open_index

    opened = {"corpus.Corpus": Corpus.open(STORED / "corpus-text"), "retrieval.Index": open_index(STORED / "index")}
    for name, instance in opened.items():
        yield from ((f"{name}.{key}", "attribute") for key in ("manifest", "scorers") if hasattr(instance, key))


def describe_command(name, command):
    yield name, "command"
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    for parameter in command.params:
        if parameter in arguments:
            spellings, kind = [f"argument {arguments.index(parameter)}"], "many" if parameter.nargs < 0 else "one"
        else:
            spellings = [*parameter.opts, *parameter.secondary_opts]
            kind = "switch" if parameter.is_flag else "many" if parameter.multiple else "one"
        for spelling in spellings:
            yield f"{name} {spelling}", [kind, REQUIRED if parameter.required else plain(parameter.default)]
            yield from choices(f"{name} {spelling}", parameter.type_descriptor.annotation)
    for key, subcommand in getattr(command, "commands", {}).items():
        yield from describe_command(f"{name} {key}", subcommand)


def command_names():
    """The whole program is the largest Typer application that `sandarbha.cli` brings in."""
    importlib.import_module("sandarbha.cli")
    modules = [module for name, module in sys.modules.items() if name.startswith("sandarbha.cli")]
    apps = {value for module in modules for value in vars(module).values() if isinstance(value, typer.Typer)}
    return max((list(describe_command("sandarbha", typer.main.get_command(app))) for app in apps), key=len)


def subclasses(cls):
    for subclass in cls.__subclasses__():
        yield subclass
        yield from subclasses(subclass)


def config_names():
    """The keys of recipes and of the server's settings, from the pydantic models that check them."""
    from sandarbha import UserError, serving

    importlib.import_module("sandarbha.workflows")
    with suppress(UserError):
        serving.application({})  # only to import its settings
    models = [model for model in subclasses(BaseModel) if model.__module__.startswith("sandarbha.")]
    tables = [dict(config_keys(model)) for model in models if {"task", "grid", "gateways"} & set(model.model_fields)]
    for kind, marks in CONFIGS.items():
        table = min((table for table in tables if marks <= set(table)), key=len, default={})
        yield from ((f"{kind}: {key}", default) for key, default in table.items())


@contextmanager
def running_server():
    """A client of `sandarbha serve` with every route. No model is loaded, as no replica of one is asked for."""
    idle = {"min_replicas": 0}
    settings = {name: {"model": str(STORED / name), **idle} for name in ("translator", "labeller", "index")}
    settings |= {"translators": [settings.pop("translator")], "reader": idle}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        config, log = Path(folder, "serve.yaml"), Path(folder, "log")
        config.write_text(json.dumps(settings))
        with log.open("w") as stream:
            command = [sys.executable, "-m", "sandarbha", "serve", str(config), "--port", str(port)]
            server = subprocess.Popen(command, stdout=stream, stderr=stream)
        try:
            deadline = time.monotonic() + 300
            while "Serving at" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client:
                yield client
        finally:
            server.send_signal(signal.SIGINT)
            server.wait(120)


def schema_fields(name, schema, components, is_request):
    if "$ref" in schema:
        schema = components[schema["$ref"].rpartition("/")[2]]
    for part in [*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else ())]:
        yield from schema_fields(name, part, components, is_request)
    yield from ((f"{name} = {choice}", "choice") for choice in schema.get("enum", ()))
    for key, field in schema.get("properties", {}).items():
        default = REQUIRED if key in schema.get("required", ()) else field.get("default")
        yield f"{name}.{key}", default if is_request else "field"
        yield from schema_fields(f"{name}.{key}", field, components, is_request)


def http_names(client):
    """The routes of a running server, and the fields of their requests and replies."""
    api = client.get("/openapi.json").json()
    for method, path in (("GET", "/"), ("GET", "/docs"), ("POST", "/languages")):  # the schema leaves these out
        if client.request(method, path).is_success:
            yield f"{method} {path}", "route"
    components = api["components"]["schemas"]
    for path, operations in api["paths"].items():
        for method, operation in operations.items():
            yield (route := f"{method.upper()} {path}"), "route"
            for parameter in operation.get("parameters", ()):
                default = REQUIRED if parameter["required"] else parameter["schema"].get("default")
                yield f"{route} ?{parameter['name']}", default
            for media, body in operation.get("requestBody", {}).get("content", {}).items():
                yield from schema_fields(f"{route} {media}", body["schema"], components, is_request=True)
            for status, reply in operation["responses"].items():
                for body in reply.get("content", {}).values():
                    yield from schema_fields(f"{route} {status}", body["schema"], components, is_request=False)


PARTS = {"python": python_names, "commands": command_names, "configs": config_names}

if __name__ == "__main__":
    with running_server() as server_client:
        names = {part: dict(describe()) for part, describe in PARTS.items()} | {"http": dict(http_names(server_client))}
    tables = []
    for part, table in names.items():
        lines = [f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in table.items()]
        tables.append(f' "{part}": {{\n' + ",\n".join(lines) + "\n }")
    print("{\n" + ",\n".join(tables) + "\n}")
