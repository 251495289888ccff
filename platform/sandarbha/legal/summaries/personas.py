"""Readers, and the labels that each wants."""

import os
from pathlib import Path

from sandarbha.errors import UserError
from sandarbha.files.configs import read_config
from sandarbha.files.location import Location
from sandarbha.legal.datasets.labelled import label_key

EVERYONE = "all"

Personas = dict[str, list[str]]


def read_personas(file: str | os.PathLike[str] | None) -> Personas:
    tree = read_config(place := Location.of(file or Path(__file__).with_name("personas.yaml")))
    if not all(own and isinstance(own, list) for own in tree.values()):
        raise UserError(f"{place}: write each persona as `name: [label, label]`.")
    return {name: list(map(str, own)) for name, own in tree.items()}


def find_persona(spelling: str, personas: Personas) -> str:
    """By its name, or a word of it that no other has."""
    wanted, names = label_key(spelling).replace("defense", "defence"), [*personas, EVERYONE]
    found = [own for own in names if label_key(own).replace("defense", "defence") == wanted]
    if len(found := found or [own for own in names if wanted in label_key(own).split()]) != 1:
        raise UserError(f"Unknown persona {spelling!r}. Use one of: {', '.join(names)}.")
    return found[0]


def wanted_labels(persona: str, personas: Personas, labels: list[str]) -> list[str]:
    """Of the model's `labels`."""
    wanted = set(map(label_key, personas.get(persona, labels)))
    return [label for label in labels if label_key(label) in wanted]
