"""Rendering a package's Jinja templates as HTML or SVG."""

from collections.abc import Callable, Mapping

from jinja2 import Environment, PackageLoader, StrictUndefined

Filters = Mapping[str, Callable[..., str]]


def render_template(package: str, template: str, filters: Filters | None = None, /, **values: object) -> str:
    """Fill in a template from a package's folder. Every value is escaped, and an undefined name is an error."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(filters or {})
    environment.loader = PackageLoader(package, ".")
    return environment.get_template(template).render(values)
