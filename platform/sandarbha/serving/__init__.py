"""Translation, legal labelling and search over HTTP, as one Ray Serve application."""

from collections.abc import Mapping
from typing import Any

from sandarbha.errors import require_extra

__all__ = ["application"]


def application(args: Mapping[str, Any]) -> Any:
    """For `serve.run`, and as the `import_path` of a Serve config. `args` has the keys of docs/serving.md."""
    require_extra("serve")
    from sandarbha.serving.deploy.graph import bind
    from sandarbha.serving.deploy.plan import plan_deployments

    return bind(plan_deployments(args, "args"))
