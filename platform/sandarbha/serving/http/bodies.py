"""Reading a request's fields from JSON, a form or its query, within the limits."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl

from pydantic import BaseModel
from pydantic_core import from_json
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.types import Message

from sandarbha.files.configs import validate_config
from sandarbha.serving.steps.calls import Refusal

Schema = TypeVar("Schema", bound=BaseModel)
_JSON, _FORM, _MULTIPART = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"
_MAX_FIELDS = 2000


class Upload(NamedTuple):
    name: str
    content: bytes


def _kind(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def _body(request: Request, limit_mib: int) -> bytes:
    too_large = Refusal(413, f"The body is over the limit of {limit_mib} MiB.")
    if int(request.headers.get("content-length", 0)) > limit_mib << 20:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit_mib << 20:
            raise too_large
    return bytes(body)


def _by_name(pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """A name that comes again makes a list. A form sends even the fields that were left empty."""
    found: dict[str, list[str]] = {}
    for name, value in pairs:
        if value or name in ("q", "text"):
            found.setdefault(name, []).append(value)
    return {name: own if own[1:] else own[0] for name, own in found.items()}


async def _form(request: Request, body: bytes, limit_mib: int) -> tuple[dict[str, Any], Upload | None]:
    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    limits = {"max_files": 1, "max_fields": _MAX_FIELDS, "max_part_size": limit_mib << 20}
    async with Request(request.scope, receive).form(**limits) as form:
        files = [own for own in form.values() if isinstance(own, UploadFile) and (own.filename or own.size)]
        upload = Upload(files[0].filename or "", await files[0].read()) if files else None
        return _by_name((name, own) for name, own in form.multi_items() if isinstance(own, str)), upload


async def read_fields(request: Request, body_mib: int, upload_mib: int = 0) -> tuple[dict[str, Any], Upload | None]:
    fields, kind = _by_name(request.query_params.multi_items()), _kind(request)
    may_upload = upload_mib and kind in (_MULTIPART, "application/pdf")
    body = await _body(request, upload_mib if may_upload else body_mib)
    if may_upload and kind != _MULTIPART:
        return fields, Upload("order.pdf", body)
    if not (body or fields):
        raise Refusal(400, "The request is empty. Send its fields as JSON or as a form.")
    # curl calls any body a form unless it is told otherwise.
    if body and (kind == _JSON or body.lstrip().startswith(b"{")):
        try:
            sent = from_json(body.removeprefix(b"\xef\xbb\xbf"))
        except ValueError as error:
            raise Refusal(400, f"The body is not valid JSON: {error}.") from None
        if not isinstance(sent, dict):
            raise Refusal(400, "The body must be a JSON object.")
        return fields | {name: own for name, own in sent.items() if own is not None}, None
    if body and kind not in (_FORM, _MULTIPART):
        raise Refusal(415, f"The body's Content-Type must be {_JSON}, {_FORM} or {_MULTIPART}.")
    if kind == _FORM:  # Starlette would read what curl does not escape as Latin-1
        try:
            return fields | _by_name(parse_qsl(body.decode(), True, errors="strict", max_num_fields=_MAX_FIELDS)), None
        except ValueError:
            raise Refusal(400, f"The form is not UTF-8, or has over {_MAX_FIELDS:,} fields.") from None
    sent, upload = await _form(request, body, body_mib)
    return fields | sent, upload


def parsed(schema: type[Schema], fields: dict[str, Any]) -> Schema:
    return validate_config(schema, fields, "Invalid request", remedy="")


def documented(schema: type[BaseModel], with_file: bool = False) -> dict[str, Any]:
    """FastAPI describes only bodies of one type."""
    own = schema.model_json_schema()
    with_upload = own | {"properties": {"file": {"type": "string", "format": "binary"}, **own["properties"]}}
    content = {_JSON: own, **({_MULTIPART: with_upload} if with_file else {_FORM: own})}
    return {"requestBody": {"required": True, "content": {kind: {"schema": its} for kind, its in content.items()}}}
