"""Reading a request's fields from JSON, a form or its URL, within the size limits."""

from codecs import BOM_UTF8
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypeVar
from urllib.parse import parse_qsl

from pydantic import BaseModel
from pydantic_core import from_json
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.types import Message

from sandarbha.files.configs import validate_config
from sandarbha.serving.steps.calls import Refusal

Schema = TypeVar("Schema", bound=BaseModel)
Fields = dict[str, Any]  # as the client sent them, not yet checked

_JSON, _FORM, _MULTIPART = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"
_MAX_FIELDS = 2000  # in a form, where each text of a list is a field
_MIB = 2**20


class Upload(NamedTuple):
    """An uploaded file. Its name is the client's, so it is never used as a path."""

    name: str
    content: bytes


async def _read_body(request: Request, limit_mib: int) -> bytes:
    """Read the body, and refuse it as soon as its declared or its actual size is over the limit."""
    too_large = Refusal(413, f"The body is over the limit of {limit_mib} MiB.")
    if int(request.headers.get("content-length", 0)) > limit_mib * _MIB:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit_mib * _MIB:
            raise too_large
    return bytes(body)


def _group_fields(pairs: Iterable[tuple[str, str]]) -> Fields:
    """Turn a form's pairs into a dict, in which a repeated name has a list.

    Browsers send even the fields that were left empty, so those are dropped, apart from the text itself.
    """
    values_by_name: dict[str, list[str]] = {}
    for name, value in pairs:
        if value or name in ("q", "text"):
            values_by_name.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in values_by_name.items()}


async def _parse_multipart(request: Request, body: bytes, limit_mib: int) -> tuple[Fields, Upload | None]:
    """Parse a body that has been read already, by replaying it to Starlette's form parser."""

    async def replay() -> Message:
        return {"type": "http.request", "body": body}

    limits = {"max_files": 1, "max_fields": _MAX_FIELDS, "max_part_size": limit_mib * _MIB}
    async with Request(request.scope, replay).form(**limits) as form:
        files = [part for part in form.values() if isinstance(part, UploadFile) and (part.filename or part.size)]
        upload = Upload(files[0].filename or "", await files[0].read()) if files else None
        return _group_fields((name, part) for name, part in form.multi_items() if isinstance(part, str)), upload


async def read_fields(request: Request, body_mib: int, upload_mib: int = 0) -> tuple[Fields, Upload | None]:
    """Return a request's fields, with the body's overriding the URL's, and its file if it has one.

    With `upload_mib`, a multipart form may be that large, and the body may also be a bare PDF.
    """
    fields = _group_fields(request.query_params.multi_items())
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    may_upload = upload_mib and media_type in (_MULTIPART, "application/pdf")
    body = await _read_body(request, upload_mib if may_upload else body_mib)
    if may_upload and media_type != _MULTIPART:
        return fields, Upload("document.pdf", body)
    if not (body or fields):
        raise Refusal(400, "The request is empty. Send its fields as JSON or as a form.")
    # curl calls any body a form unless it is told otherwise.
    if body and (media_type == _JSON or body.lstrip().startswith(b"{")):
        try:
            document = from_json(body.removeprefix(BOM_UTF8))
        except ValueError as error:
            raise Refusal(400, f"The body is not valid JSON: {error}.") from None
        if not isinstance(document, dict):
            raise Refusal(400, "The body must be a JSON object.")
        return fields | {name: value for name, value in document.items() if value is not None}, None
    if body and media_type not in (_FORM, _MULTIPART):
        raise Refusal(415, f"The body's Content-Type must be {_JSON}, {_FORM} or {_MULTIPART}.")
    if media_type == _FORM:  # Starlette would read what curl does not escape as Latin-1
        try:
            pairs = parse_qsl(body.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MAX_FIELDS)
        except ValueError:
            raise Refusal(400, f"The form is not UTF-8, or has over {_MAX_FIELDS:,} fields.") from None
        return fields | _group_fields(pairs), None
    form_fields, upload = await _parse_multipart(request, body, body_mib)
    return fields | form_fields, upload


def validate(schema: type[Schema], fields: Fields) -> Schema:
    """Check a request's fields against its schema, with messages in the style of a config file's."""
    return validate_config(schema, fields, "Invalid request", remedy="")


def body_docs(
    schema: type[BaseModel], example: Fields, file: Literal["required", "or text"] | None = None
) -> dict[str, Any]:
    """Describe a body in OpenAPI as JSON and as a form, since FastAPI itself describes only bodies of one type.

    `example` has the fields of a request that works. `file` says whether the form uploads one.
    """
    plain = schema.model_json_schema()
    # Swagger's form fills a field that has no example with the word "string".
    shown = {
        name: "" if field.get("default") is None else field["default"] for name, field in plain["properties"].items()
    } | example
    shown |= {"text": ""} if file == "or text" else {}
    fields = {name: field | {"examples": [shown[name]]} for name, field in plain["properties"].items()}
    form = plain | {"properties": ({"file": {"type": "string", "format": "binary"}} if file else {}) | fields}
    if file == "required":
        content = {_MULTIPART: {"schema": form | {"required": ["file", *form["required"]]}}}
    else:
        content = {_JSON: {"schema": plain, "example": example}, _MULTIPART if file else _FORM: {"schema": form}}
    return {"requestBody": {"required": True, "content": content}}


def url_docs(schema: type[BaseModel], example: Fields) -> dict[str, Any]:
    """Describe a schema's fields in OpenAPI as the parameters of a URL. `example` is as for `body_docs`."""
    parameters = []
    for name, field in schema.model_json_schema()["properties"].items():
        kind = {key: value for key, value in field.items() if key in ("type", "default", "minimum", "maximum")}
        kind = field["anyOf"][0] if "anyOf" in field else kind  # in a URL, None is given by leaving the field out
        parameter = {"name": name, "in": "query", "required": False, "description": field.get("description", "")}
        shown = {"schema": kind | {"default": ""}, "example": example[name]} if name in example else {"schema": kind}
        parameters.append(parameter | shown)
    return {"parameters": parameters}
