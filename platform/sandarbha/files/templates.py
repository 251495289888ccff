"""HTML from a package's templates. Every value is escaped."""

from collections.abc import Callable, Mapping
from typing import Any

import jinja2


def render_template(
    package: str, template: str, filters: Mapping[str, Callable[[Any], str]] | None = None, /, **values: object
) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(package, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(filters or {})
    return templates.get_template(template).render(values)
