"""The FastAPI application: each graph's routes, the page, health checks and metrics."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import prometheus_client as prometheus
from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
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
from sandarbha.serving.http.routes import bearer_key
from sandarbha.serving.http.routes.legal import LegalRoutes
from sandarbha.serving.http.routes.search import SearchRoutes
from sandarbha.serving.http.routes.translation import TranslationRoutes
from sandarbha.serving.steps.calls import Ask, Refusal, refusal_for
from sandarbha.text.languages import LANGUAGES

RETRY_SECONDS = 1  # how long a client is told to wait after a 503

_ROUTES_BY_GRAPH: dict[str, Any] = {"translate": TranslationRoutes, "legal": LegalRoutes, "search": SearchRoutes}
_PAGE_FOLDER = Path(__file__).parents[1] / "page"
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}
_HEADERS_BY_STATUS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": str(RETRY_SECONDS)}}
_ERROR_DOCS: dict[Any, Any] = {"4XX": {"model": schemas.Error}, 503: {"description": "Busy. See Retry-After."}}
_SWAGGER_OPTIONS = {"tryItOutEnabled": True}
_CORS_OPTIONS: dict[str, Any] = {
    "allow_methods": ["GET", "POST"],
    "allow_headers": ["Authorization"],  # and Content-Type, which is always allowed
    "expose_headers": ["Content-Disposition", "Retry-After"],
}
_BUCKET_SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300)  # of the histogram of request times


def _error_response(status: int, message: str, code: str | None = None) -> Response:
    body = schemas.Error(error=message, code=code).model_dump(exclude_none=True)
    return JSONResponse(body, status, _HEADERS_BY_STATUS.get(status))


class _RequestMiddleware:
    """Around every request: checks its Host header, turns any error into a JSON reply, and records the metrics."""

    def __init__(self, app: ASGIApp, access: Access, registry: prometheus.CollectorRegistry, gateway_id: str) -> None:
        self._app, self._access, self._gateway_id = app, access, gateway_id
        labels = ("gateway", "route", "status")
        self._seconds = prometheus.Histogram(
            "sandarbha_request_seconds", "How long requests took.", labels, registry=registry, buckets=_BUCKET_SECONDS
        )
        self._open = prometheus.Gauge("sandarbha_open_requests", "Requests under way.", ["gateway"], registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = time.perf_counter(), 499  # nginx's status for a client that left before any reply

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            with self._open.labels(self._gateway_id).track_inprogress():
                self._access.check_host(Request(scope).url.hostname)
                await self._app(scope, receive, send_noting_status)
        except Exception as error:
            is_cut_off = isinstance(error, ClientDisconnect)
            refusal = Refusal(400, "The body was cut off.") if is_cut_off else refusal_for(error)
            await _error_response(refusal.status, refusal.message, refusal.code)(scope, receive, send_noting_status)
        finally:
            route = getattr(scope.get("route"), "path", "other")
            self._seconds.labels(self._gateway_id, route, status).observe(time.perf_counter() - start)


def build_api(
    plan: DeploymentPlan, ask: Ask, access: Access, find_unready: Callable[[], list[str]], gateway_id: str
) -> FastAPI:
    """Build one gateway's application. `find_unready` names the deployments that have no replica running."""
    api = FastAPIOffline(title="Sandarbha", version=__version__, redoc_url=None, swagger_ui_parameters=_SWAGGER_OPTIONS)
    settings, registry = plan.settings, prometheus.CollectorRegistry()
    api.add_middleware(_RequestMiddleware, access=access, registry=registry, gateway_id=gateway_id)
    if settings.cors_origins:  # added last, so that it is outermost and a page can read refusals too
        api.add_middleware(CORSMiddleware, allow_origins=settings.cors_origins, **_CORS_OPTIONS)
    wanted = {"translate": settings.translators, "legal": settings.labeller or settings.facts, "search": settings.index}
    graphs: list[Any] = [graph for graph in wanted if wanted[graph]]
    # This only shows the key's field in /docs. Each route checks the key itself.
    key_in_docs = [Depends(HTTPBearer(auto_error=False))] if access.key_hashes else []
    for graph in graphs:
        router = APIRouter(tags=[graph], dependencies=key_in_docs, responses=_ERROR_DOCS)
        _ROUTES_BY_GRAPH[graph](plan, ask, access).add_to(router)
        api.include_router(router)

    @api.exception_handler(HTTPException)
    async def reformat_error(_: Request, error: HTTPException) -> Response:
        """Give FastAPI's errors the same JSON shape as refusals."""
        no_route = "No such route here. See /docs for those of the graphs that were started."
        return _error_response(error.status_code, no_route if error.status_code == 404 else error.detail)

    @api.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE_FOLDER / "index.html", headers=_PAGE_HEADERS)

    @api.get("/info", tags=["server"])
    async def info() -> schemas.Info:
        """Say what this server offers, and whether it needs a key."""
        return schemas.Info(
            version=__version__,
            graphs=graphs,
            needs_key=bool(access.key_hashes),
            labeller=bool(settings.labeller),
            abstractive=bool(settings.summariser),
            translates_verses=plan.translates_verses,
            upload_mib=settings.limits.upload_mib,
            right_to_left=[code for code, language in LANGUAGES.items() if language.direction == "rtl"],
        )

    @api.get("/health", tags=["server"])
    async def health() -> dict[str, str]:
        """Answer as /healthz does, in LibreTranslate's words."""
        return {"status": "ok"}

    @api.get("/healthz", tags=["server"])
    async def liveness() -> dict[str, str]:
        """Answer 200 as long as the gateway is up."""
        return {"status": "live"}

    @api.get("/readyz", tags=["server"])
    def readiness() -> dict[str, str]:
        """Answer 200 if every deployment that should have a replica has one running, and 503 if not."""
        if unready := find_unready():
            raise Refusal(503, f"No replica is running for: {', '.join(unready)}.")
        return {"status": "ready"}

    @api.get("/metrics", tags=["server"], dependencies=key_in_docs, response_class=Response)
    async def metrics(request: Request) -> Response:
        """Report this gateway's requests by route and status, for Prometheus."""
        access.check_key(bearer_key(request))
        return Response(prometheus.generate_latest(registry), media_type=prometheus.CONTENT_TYPE_LATEST)

    api.mount("/page", StaticFiles(directory=_PAGE_FOLDER))
    return api
