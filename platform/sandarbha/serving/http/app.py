"""The HTTP application: the graphs' routes, the page, health and metrics."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import prometheus_client as prometheus
from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sandarbha import __version__
from sandarbha.serving.deploy.plan import DeploymentPlan
from sandarbha.serving.http import schemas
from sandarbha.serving.http.access import Access
from sandarbha.serving.http.routes import LegalRoutes, SearchRoutes, TranslationRoutes, bearer
from sandarbha.serving.steps.calls import Ask, Refusal, refusal_for

RETRY_SECONDS = 1

_PAGE = Path(__file__).parents[1] / "page"
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": str(RETRY_SECONDS)}}
_SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300)


def _error(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status, _HEADERS.get(status))


class _Watch:
    """It counts every request, and turns every error into a reply."""

    def __init__(self, app: ASGIApp, access: Access, registry: prometheus.CollectorRegistry, gateway: str) -> None:
        self._app, self._access, self._gateway = app, access, gateway
        labels = ("gateway", "route", "status")
        self._seconds = prometheus.Histogram(
            "sandarbha_request_seconds", "How long requests took.", labels, registry=registry, buckets=_SECONDS
        )
        self._open = prometheus.Gauge("sandarbha_open_requests", "Requests under way.", labels[:1], registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = time.perf_counter(), 499  # the client has gone

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            with self._open.labels(self._gateway).track_inprogress():
                self._access.check_host(Request(scope).url.hostname)
                await self._app(scope, receive, noting_status)
        except Exception as error:
            refusal = (
                Refusal(400, "The body was cut off.") if isinstance(error, ClientDisconnect) else refusal_for(error)
            )
            await _error(refusal.status, refusal.message)(scope, receive, noting_status)
        finally:
            route = getattr(scope.get("route"), "path", "other")
            self._seconds.labels(self._gateway, route, status).observe(time.perf_counter() - start)
        return None


def build_api(
    plan: DeploymentPlan, ask: Ask, access: Access, waiting_for: Callable[[], list[str]], gateway: str
) -> FastAPI:
    """`waiting_for` names the deployments that have no replica running."""
    api = FastAPIOffline(title="Sandarbha", version=__version__, redoc_url=None)
    settings, registry = plan.settings, prometheus.CollectorRegistry()
    api.add_middleware(_Watch, access=access, registry=registry, gateway=gateway)
    graphs: dict[Any, Any] = {
        "translate": settings.translators and TranslationRoutes,
        "legal": settings.labeller and LegalRoutes,
        "search": settings.index and SearchRoutes,
    }
    graphs = {name: routes for name, routes in graphs.items() if routes}
    key_in_docs = [Depends(HTTPBearer(auto_error=False))] if access.digests else []
    for name, routes in graphs.items():
        errors: dict[Any, Any] = {"4XX": {"model": schemas.Error}, 503: {"description": "Busy. See Retry-After."}}
        routes(plan, ask, access).add_to(router := APIRouter(tags=[name], dependencies=key_in_docs, responses=errors))
        api.include_router(router)

    @api.exception_handler(HTTPException)
    async def in_the_same_form(_: Request, error: HTTPException) -> Response:
        lacking = "No such route here. See /docs for those of the graphs that were started."
        return _error(error.status_code, lacking if error.status_code == 404 else error.detail)

    @api.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html", headers=_PAGE_HEADERS)

    @api.get("/info", tags=["server"])
    async def info() -> schemas.Info:
        offers: dict[str, Any] = {"abstractive": bool(settings.summariser), "upload_mib": settings.limits.upload_mib}
        return schemas.Info(version=__version__, graphs=list(graphs), needs_key=bool(access.digests), **offers)

    @api.get("/healthz", tags=["server"])
    async def liveness() -> dict[str, str]:
        return {"status": "live"}

    @api.get("/readyz", tags=["server"])
    def readiness() -> dict[str, str]:
        if names := waiting_for():
            raise Refusal(503, f"No replica is running for: {', '.join(names)}.")
        return {"status": "ready"}

    @api.get("/metrics", tags=["server"], dependencies=key_in_docs, response_class=Response)
    async def metrics(request: Request) -> Response:
        """For Prometheus."""
        access.check_key(bearer(request))
        return Response(prometheus.generate_latest(registry), media_type=prometheus.CONTENT_TYPE_LATEST)

    api.mount("/page", StaticFiles(directory=_PAGE))
    return api
