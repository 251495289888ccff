"""The search graph's routes."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from sandarbha.serving.http import schemas
from sandarbha.serving.http.bodies import Schema, body_docs, read_fields, url_docs, validate
from sandarbha.serving.http.routes import Routes, bearer_key, join_names
from sandarbha.serving.steps.search import IndexResult


class SearchRoutes(Routes):
    """The routes that search the index, and read its text."""

    def add_to(self, router: APIRouter) -> None:
        """Register /search and /read, each for POST and for GET, and /books."""
        query, place = {"q": self.plan.example_query}, {"reference": self.plan.example_reference}
        router.post("/search", openapi_extra=body_docs(schemas.SearchRequest, query))(self.search)
        router.get("/search", openapi_extra=url_docs(schemas.SearchRequest, query))(self.search_by_url)
        router.post("/read", openapi_extra=body_docs(schemas.ReadRequest, place))(self.read)
        router.get("/read", openapi_extra=url_docs(schemas.ReadRequest, place))(self.read_by_url)
        router.get("/books")(self.books)

    async def _body(self, request: Request, schema: type[Schema]) -> Schema:
        self.access.check_key(bearer_key(request))
        fields, _ = await read_fields(request, self.plan.settings.limits.body_mib)
        return validate(schema, fields)

    async def _ask_index(self, task: str, body: schemas.VerseOptions) -> tuple[Any, dict[str, Any]]:
        """Return the index's result, and the fields that both routes' replies have."""
        options = body.model_dump()
        options["query"] = options.pop("q")
        options["translate"] = self.plan.translates_verses and body.translate
        answer: IndexResult = await self.ask("index", task, options)
        warnings = ["`devanagari` has no effect beside `iast`."] if body.iast and body.devanagari else []
        if body.translate and not self.plan.translates_verses:
            warnings.append("`translate` has no effect, since the index has no translator into English.")
        return answer.result, {
            "model": join_names(answer.models),
            "warnings": warnings,
            "gloss_note": answer.gloss_note,
        }

    async def search(self, request: Request) -> schemas.SearchReply:
        """Find the best documents for a query, each with its best verses. Places in a text count in code points."""
        found, fields = await self._ask_index("search", await self._body(request, schemas.SearchRequest))
        if found.problem:
            error = schemas.Error(error=found.problem, code="no_match", words=found.words)
            return JSONResponse(error.model_dump(), 400)  # type: ignore[return-value]
        return schemas.SearchReply(hits=found.hits, words=found.words, is_reference=found.is_reference, **fields)

    async def search_by_url(self, request: Request) -> schemas.SearchReply:
        """Search as `POST /search` does, with the fields in the URL."""
        return await self.search(request)

    async def read(self, request: Request) -> schemas.ReadReply:
        """Give a chapter, or verses and those around them. A hit's `id` and a verse's `locator` are references."""
        (reading, is_cut), fields = await self._ask_index("read", await self._body(request, schemas.ReadRequest))
        if is_cut:
            span = f"{reading.id}@{reading.verses[0].position + 1}-{reading.verses[-1].position + 1}"
            limit = self.plan.settings.limits.verses
            fields["warnings"].append(f"The limit is {limit:,} verses, so only {span} is given, of {reading.length:,}.")
        return schemas.ReadReply(**vars(reading), is_cut=is_cut, **fields)

    async def read_by_url(self, request: Request) -> schemas.ReadReply:
        """Read as `POST /read` does, with the fields in the URL."""
        return await self.read(request)

    async def books(self, request: Request) -> schemas.BooksReply:
        """List the books that /search can keep to. A book is a document's id less its last number, or its folder."""
        self.access.check_key(bearer_key(request))
        answer: IndexResult = await self.ask("index", "books", {})
        return schemas.BooksReply(model=join_names(answer.models), books=answer.result)
