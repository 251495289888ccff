"""The routes of each graph."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from sandarbha.legal.orders.reader import ORDER_SUFFIXES
from sandarbha.legal.render import summary_record
from sandarbha.legal.summaries.personas import find_persona
from sandarbha.serving.deploy.plan import DeploymentPlan
from sandarbha.serving.http import schemas
from sandarbha.serving.http.access import Access
from sandarbha.serving.http.bodies import Upload, documented, parsed, read_fields
from sandarbha.serving.steps.calls import Ask, Refusal
from sandarbha.serving.steps.legal import Answer, Wanted
from sandarbha.serving.steps.translation import Markup, targets_by_source, translate
from sandarbha.text.language_detection import detect_languages
from sandarbha.text.languages import find_language, get_language

_UPLOADS = ORDER_SUFFIXES - {".parquet"}  # a small one can unpack to any size
_TAGS_FOR_A_TEXT = 16


def bearer(request: Request) -> str | None:
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else None


def _named(models: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(models))


@dataclass(frozen=True)
class _Routes:
    plan: DeploymentPlan
    ask: Ask
    access: Access


class TranslationRoutes(_Routes):
    def add_to(self, router: APIRouter) -> None:
        extra = documented(schemas.TranslateRequest)
        router.post("/translate", openapi_extra=extra, response_model_exclude_none=True)(self.translate)
        router.post("/detect", openapi_extra=documented(schemas.DetectRequest))(self.detect)
        router.get("/languages")(self.languages)
        router.post("/languages", include_in_schema=False)(self.languages)

    async def _fields(self, request: Request) -> dict[str, Any]:
        fields, _ = await read_fields(request, self.plan.settings.limits.body_mib)
        self.access.check_key(bearer(request) or str(fields.get("api_key", "")))
        return fields

    def _texts(self, given: schemas.DetectRequest) -> list[str]:
        texts, limits = [given.q] if isinstance(given.q, str) else given.q, self.plan.settings.limits
        if not given.q:
            raise Refusal(400, "Invalid request: q is empty.")
        if len(texts) > limits.texts or sum(map(len, texts)) > limits.characters:
            raise Refusal(413, f"q is over the limit of {limits.texts:,} texts or {limits.characters:,} characters.")
        return texts

    def _code(self, spelling: str) -> str:
        if not (language := find_language(spelling) or find_language(spelling.replace("_", "-").partition("-")[0])):
            raise Refusal(400, f"{spelling[:40]!r} is not supported. See /languages.")
        return language.code

    def _detected(self, place: int, text: str, target: str) -> schemas.Detection:
        """Of languages that are about as likely, one that is served. A text with no letters is left as it is."""
        if not (found := detect_languages(text)):
            if any(map(str.isalpha, text)):
                raise Refusal(400, f"The language of text {place + 1} is not supported. See /languages.")
            return schemas.Detection(language=target, confidence=0)
        served = (own for own in found if own[1] >= found[0][1] / 5 and f"{own[0]}-{target}" in self.plan.routes)
        code, share = found[0] if found[0][0] == target else next(served, found[0])
        return schemas.Detection(language=code, confidence=round(100 * share))

    async def translate(self, request: Request) -> schemas.TranslateReply:
        """Line breaks are kept. A pair of languages with no model of its own goes through English."""
        given = parsed(schemas.TranslateRequest, await self._fields(request))
        texts, target, is_auto = self._texts(given), self._code(given.target), given.source.lower() == "auto"
        if given.format == "html" and sum(own.count("<") for own in texts) > (
            most := _TAGS_FOR_A_TEXT * self.plan.settings.limits.texts
        ):
            raise Refusal(413, f"q is over the limit of {most:,} tags.")
        pages = [Markup(own) for own in texts] if given.format == "html" else None
        parts = [own.texts for own in pages] if pages else [[own] for own in texts]
        detected = [self._detected(n, " ".join(own), target) for n, own in enumerate(parts)] if is_auto else []
        sources = [own.language for own in detected] or [self._code(given.source)] * len(texts)
        written, flags, models = list(texts), list[schemas.Flag](), list[str]()
        for source in dict.fromkeys(sources):
            places = [place for place, own in enumerate(sources) if own == source]
            sent = [part for place in places for part in parts[place]]
            done, used = await translate(self.ask, self.plan.routes, sent, source, target)
            models, unused = models + used, iter(done)
            for place in places:
                own = list(islice(unused, len(parts[place])))
                written[place] = pages[place].with_texts([part.text for part in own]) if pages else own[0].text
                flags += [schemas.Flag(text=place, line=line, reason=why) for part in own for line, why in part.flags]
        is_one = isinstance(given.q, str)
        return schemas.TranslateReply(
            model=_named(models),
            translatedText=written[0] if is_one else written,
            detectedLanguage=(detected[0] if is_one else detected) if detected else None,
            flags=flags,
        )

    async def detect(self, request: Request) -> list[schemas.Detection]:
        """The likeliest language is first. With no letters of a known script, it is English with confidence 0."""
        found = detect_languages(" ".join(self._texts(parsed(schemas.DetectRequest, await self._fields(request)))))
        likely = [(code, round(100 * share)) for code, share in found if share >= 0.05] or [("en", 0)]
        return [schemas.Detection(language=code, confidence=confidence) for code, confidence in likely]

    async def languages(self) -> list[schemas.LanguageEntry]:
        served = targets_by_source(self.plan.routes).items()
        return [schemas.LanguageEntry(code=code, name=get_language(code).name, targets=own) for code, own in served]


class LegalRoutes(_Routes):
    def add_to(self, router: APIRouter) -> None:
        router.post("/legal/label", openapi_extra=documented(schemas.LabelRequest, True))(self.label)
        router.post("/legal/summarize", openapi_extra=documented(schemas.SummarizeRequest, True))(self.summarize)

    async def _fields(self, request: Request) -> tuple[dict[str, Any], Upload | None]:
        self.access.check_key(bearer(request))
        return await read_fields(request, self.plan.settings.limits.body_mib, self.plan.settings.limits.upload_mib)

    async def _answer(self, given: schemas.LabelRequest, upload: Upload | None, wanted: Wanted | None) -> Answer:
        if bool(upload) == bool(given.text):
            raise Refusal(400, "Give an order that is not empty, either as `text` or as an uploaded `file`.")
        order, known = given.text, self.plan.order_languages
        if upload:
            suffix = ".pdf" if upload.content.startswith(b"%PDF") else PurePath(upload.name).suffix.lower()
            if suffix not in _UPLOADS:
                raise Refusal(415, f"The file's name must end in one of: {' '.join(sorted(_UPLOADS))}")
            language = get_language(given.language or ("en" if "en" in known else known[0])).code
            order = await self.ask("reader", suffix, upload.content, language)
        answer: Answer = await self.ask("labeller", order, wanted)
        return answer

    @staticmethod
    def _labels(answer: Answer) -> dict[str, Any]:
        own = {name: getattr(answer.order, name) for name in ("language", "labels", "sentences")}
        return {"model": _named(answer.models), **own}

    async def label(self, request: Request) -> schemas.LabelReply:
        """The role of each sentence of an order."""
        fields, upload = await self._fields(request)
        answer = await self._answer(parsed(schemas.LabelRequest, fields), upload, None)
        return schemas.LabelReply(**self._labels(answer))

    async def summarize(self, request: Request) -> schemas.SummarizeReply:
        """A summary for each reader, outcome first, with the labelled sentences that it points to."""
        fields, upload = await self._fields(request)
        given = parsed(schemas.SummarizeRequest, fields)
        if given.method == "abstractive" and not self.plan.settings.summariser:
            raise Refusal(400, "This server has no summariser, so `method` cannot be abstractive.")
        persona = given.persona and find_persona(given.persona, self.plan.personas)
        answer = await self._answer(given, upload, Wanted(persona, given.method, given.words))
        summaries = [schemas.SummaryEntry(**summary_record(own)) for own in answer.summaries]
        return schemas.SummarizeReply(**self._labels(answer), summaries=summaries)


class SearchRoutes(_Routes):
    def add_to(self, router: APIRouter) -> None:
        router.post("/search", openapi_extra=documented(schemas.SearchRequest))(self.search)
        router.get("/search")(self.search_by_url)

    async def search(self, request: Request) -> schemas.SearchReply:
        """The best documents, each with its best verses. `marks` count in code points."""
        self.access.check_key(bearer(request))
        given = parsed(schemas.SearchRequest, (await read_fields(request, self.plan.settings.limits.body_mib))[0])
        models, hits = await self.ask("index", given.q, given.top, given.model_dump(exclude={"q", "top"}))
        return schemas.SearchReply(model=_named(models), hits=hits)

    async def search_by_url(self, request: Request, q: Annotated[str, Query()] = "") -> schemas.SearchReply:
        """The same, with the fields in the URL."""
        return await self.search(request)
