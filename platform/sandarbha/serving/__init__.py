"""Translation, legal labelling and search over HTTP, as one Ray Serve application.

    settings.py   what to serve, and with how much of the cluster
    http/         the routes, which check a request and pass it on
    steps/        the work behind the routes
    deploy/       which deployments the settings need, and running them on Ray Serve
    page/         the browser page for trying the routes

A *step* is a class that holds one model and answers calls to it. Each step runs in its own Ray Serve *deployment*,
which is a set of identical processes called *replicas*. The *gateway* is the deployment that runs the routes.
A *graph* is one product's routes and deployments: `translate`, `legal` or `search`.
`steps/calls.py` has a diagram of one request.
"""

from collections.abc import Mapping
from typing import Any

from sandarbha.errors import require_extra

__all__ = ["application"]


def application(args: Mapping[str, Any]) -> Any:
    """Build the Ray Serve application, for `serve.run` or as the `import_path` of a Serve config.

    `args` has the keys of `settings.Settings`.
    """
    require_extra("serve")
    from sandarbha.serving.deploy.graph import bind_application
    from sandarbha.serving.deploy.plan import plan_deployments

    return bind_application(plan_deployments(args, "args"))
