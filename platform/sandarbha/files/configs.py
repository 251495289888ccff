"""YAML configs, which may extend each other and be overridden from the command line."""

import difflib
import os
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, ValidationInfo, field_validator

from sandarbha.errors import UserError
from sandarbha.files.location import Location

MAX_CONFIG_BYTES = 1 << 20
MAX_DEPTH = 20  # of sections and `extends`, together
_MOST_FAULTS = 20
_OVERRIDE = " Add it, or give {}=... after the config."

ConfigTree = dict[str, Any]
Checked = TypeVar("Checked", bound=BaseModel)
OneOrMore = Annotated[list[str], BeforeValidator(lambda given: given if isinstance(given, list) else [given])]


class ConfigSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _keywords_in_any_case(cls, value: object, field: ValidationInfo) -> object:
        is_keyword = get_origin(cls.model_fields[str(field.field_name)].annotation) is Literal
        return value.lower() if is_keyword and isinstance(value, str) else value


class _Loader(yaml.SafeLoader):
    """PyYAML lets the last of two equal keys win without a word, and lets aliases multiply a file's size."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is set twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.MarkedYAMLError(problem="aliases are not read; use `extends`")
        return super().compose_node(parent, index)


def _parse(text: str, where: object) -> Any:
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise UserError(f"{where}{line}: is not valid YAML ({getattr(error, 'problem', error)}).") from None


def merge_configs(base: Mapping[str, Any], changes: Mapping[str, Any]) -> ConfigTree:
    """Sections merge, and anything else is replaced."""
    tree = dict(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(tree.get(key), dict)
        tree[key] = merge_configs(tree[key], value) if both else value
    return tree


def with_dotted_values(tree: Mapping[str, Any], values: Mapping[str, Any]) -> ConfigTree:
    """`values` has dotted keys, such as `training.epochs`."""
    for dotted, value in values.items():
        for key in reversed(dotted.split(".")):
            value = {key: value}
        tree = merge_configs(tree, value)
    return dict(tree)


def flatten_config(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from flatten_config(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _resolved(tree: ConfigTree, file: Location, depth: int) -> ConfigTree:
    if depth > MAX_DEPTH:
        raise UserError(f"{file}: extends itself, or is nested over {MAX_DEPTH} deep.")
    own = {str(key): _resolved(v, file, depth + 1) if isinstance(v, dict) else v for key, v in tree.items()}
    if (parent := own.pop("extends", None)) is None:
        return own
    return merge_configs(_read(file.parent / str(parent), depth + 1), own)


def _read(file: Location, depth: int) -> ConfigTree:
    tree = _parse(file.read_text(MAX_CONFIG_BYTES), file)
    if not isinstance(tree, dict):
        raise UserError(f"{file}: is not a config. Write `key: value` lines, as the files in configs/ do.")
    return _resolved(tree, file, depth)


def recipe_file(name: str | os.PathLike[str]) -> Location:
    """Outside a checkout, configs/ is the one that was installed with the package."""
    given, installed = Location.of(name), Location.of(sysconfig.get_path("data")) / "share/sandarbha" / os.fspath(name)
    return installed if not given.is_file() and not given.bucket and installed.is_file() else given


def read_config(file: Location, overrides: Sequence[str] = ()) -> ConfigTree:
    """Each override is `dotted.key=value`, with the value in YAML."""
    tree = _read(file, 0)
    for override in overrides:
        key, equals, value = (part.strip() for part in override.partition("="))
        if not (key and equals):
            raise UserError(f"{override!r} is not an override. Write key=value, such as training.epochs=3.")
        # The keys of a sweep's axes are themselves dotted.
        path = key.split(".", 2) if key.startswith(("sweep.grid.", "sweep.sample.")) else key.split(".")
        change = _parse(value, f"The value of {key}")
        for name in reversed(path):
            change = {name: change}
        tree = merge_configs(tree, change)
    return tree


def _keys(section: Any, prefix: str = "") -> Iterator[str]:
    for name, field in getattr(section, "model_fields", {}).items():
        yield prefix + name
        for kind in (field.annotation, *get_args(field.annotation)):
            yield from _keys(kind, f"{prefix}{name}.")


def _fault(section: type[BaseModel], error: Mapping[str, Any], prefix: str, remedy: str) -> str:
    key = ".".join(str(part) for part in error["loc"])
    if error["type"] == "extra_forbidden":
        known = sorted(_keys(section))
        near = [own for own in known if own.endswith(f".{error['loc'][-1]}")] or difflib.get_close_matches(key, known)
        return f"unknown key {prefix + key!r}." + (f" Did you mean {prefix + near[0]!r}?" if near else "")
    if error["type"] == "missing":
        return f"{prefix + key!r} is not set.{remedy.format(prefix + key)}"
    return f"{prefix + key}: {error['msg'].removeprefix('Value error, ').rstrip('.')}.".removeprefix(": ")


def validate_config(
    section: type[Checked], tree: object, where: object, prefix: str = "", remedy: str = _OVERRIDE
) -> Checked:
    """`remedy` is for a key that is not set."""
    try:
        return section.model_validate(tree)
    except ValidationError as error:
        faults = (f"{where}: {_fault(section, own, prefix, remedy)}" for own in error.errors()[:_MOST_FAULTS])
        raise UserError("\n".join(faults)) from None
