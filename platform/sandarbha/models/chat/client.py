"""The chat client, which fits its requests to what each server accepts."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from multiprocessing.pool import ThreadPool
from typing import Any, Literal, NamedTuple, TypeVar

from sandarbha.errors import UserError
from sandarbha.models.chat.address import PREFIX, Address
from sandarbha.models.chat.transport import BadRequestError, ContextOverflowError, FilteredError, positive_setting, send

Item = TypeVar("Item")
Result = TypeVar("Result")
Ending = Literal["complete", "cut off", "refused"]

REQUESTS_VARIABLE = "SANDARBHA_ENDPOINT_REQUESTS"
_DEFAULT_REQUESTS = 4  # at once
_THINKING_TOKENS = 8192  # added to a reply's limit once a model has spent one on reasoning
_MAX_MODELS_LISTED = 10
_FORMAT = "response_format"
_FORMAT_IN_COMPLAINT = re.compile(r"json[ _]?schema|structured output|response format|grammar")  # its other names
_THINK_START, _THINK_END = "<think>", "</think>"
_ENDINGS: dict[str, Ending] = {"length": "cut off", "abort": "cut off", "error": "cut off", "content_filter": "refused"}


class Reply(NamedTuple):
    """What a model answered, without its reasoning."""

    text: str
    ending: Ending
    has_reasoned: bool = False


def requests_at_once() -> int:
    """How many requests a client sends to its endpoint side by side."""
    return positive_setting(REQUESTS_VARIABLE, _DEFAULT_REQUESTS)


def _read_reply(body: Any, prompt: str) -> Reply:
    choice = body["choices"][0]
    message = choice["message"]
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    text = answer = content.strip()
    # Some chat templates open the block themselves. An end tag that the prompt has too may only be a copy of it.
    if text.startswith(_THINK_START) or (_THINK_END in text and _THINK_END[1:] not in prompt):
        answer = text.partition(_THINK_END)[2]
    has_reasoned = bool(answer != text or not text or message.get("reasoning_content") or message.get("reasoning"))
    ending = "refused" if message.get("refusal") else _ENDINGS.get(choice.get("finish_reason"), "complete")
    return Reply(answer.strip(), ending, has_reasoned)


class ChatClient:
    """Asks the model at an endpoint, which is named as `address` describes. Threads may share one.

    Nothing is sent until it is first used.
    """

    def __init__(self, name: str) -> None:
        self.address = Address.of(name)
        self._unsupported: set[str] = set()  # the parts of a request that this server has rejected
        self._thinking_tokens, self._has_answered = 0, False

    @cached_property
    def model(self) -> str:
        """The model's name: the one that was given, or else the only one that the server lists."""
        if self.address.model:
            return self.address.model
        host, remedy = self.address.host, f"Name one, as in {PREFIX}MODEL@{self.address.url}."
        try:
            names = [str(model["id"]) for model in send(self.address, "models")["data"] or ()]
        except (LookupError, TypeError):
            raise UserError(f"{host} does not list its models. {remedy}") from None
        if len(names) != 1:
            listed = ", ".join(names[:_MAX_MODELS_LISTED]) + (" and more" if names[_MAX_MODELS_LISTED:] else "")
            raise UserError(f"{host} has {f'the models {listed}' if names else 'no models'}. {remedy}")
        return names[0]

    def _body(self, instructions: str, prompt: str, options: dict[str, Any], unsupported: set[str]) -> dict[str, Any]:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": prompt}]
        if "system" in unsupported:
            messages = [{"role": "user", "content": f"{instructions}\n\n{prompt}"}]
        if "max_tokens" in unsupported and "max_tokens" in options:
            options = options | {"max_completion_tokens": options["max_tokens"]}
        accepted = {name: value for name, value in options.items() if name not in unsupported}
        return {"model": self.model, "messages": messages, **accepted}

    def _request(self, instructions: str, prompt: str, options: dict[str, Any]) -> Reply:
        """Ask once, and again without each part of the request that the server names in a complaint."""
        unsupported = set(self._unsupported)
        while True:
            body = self._body(instructions, prompt, options, unsupported)
            try:
                answer = send(self.address, "chat/completions", body)
            except FilteredError:
                return Reply("", "refused")
            except BadRequestError as error:
                optional = [*list(body)[2:], *({"system"} - unsupported)]
                complaint = _FORMAT_IN_COMPLAINT.sub(_FORMAT, error.complaint)
                if not (rejected := [name for name in optional if name in complaint]):
                    raise
                unsupported.add(min(rejected, key=complaint.index))
                continue
            self._unsupported |= unsupported  # only now, since a complaint may just have quoted the request
            self._has_answered = True
            try:
                return _read_reply(answer, prompt)
            except (LookupError, TypeError, AttributeError):
                raise UserError(f"{self.address.host} did not answer with a chat completion. Check the URL.") from None

    def ask(
        self,
        instructions: str,
        prompt: str,
        max_tokens: int,
        temperature: float = 0,
        schema: dict[str, Any] | None = None,
    ) -> Reply:
        """Get the model's answer, of up to `max_tokens`. A model that reasons first is given room for that too.

        A server that can do so holds the answer to the JSON `schema`. Others cannot, so the caller must check it.
        Raises ContextOverflowError if the prompt alone is too long for the model.
        """
        options, thinking_tokens = dict[str, Any](temperature=temperature), self._thinking_tokens
        if schema:
            options[_FORMAT] = {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            }
        try:
            reply = self._request(instructions, prompt, options | {"max_tokens": max_tokens + thinking_tokens})
        except ContextOverflowError:  # vLLM counts the limit against the window, and without one uses what is left
            return self._request(instructions, prompt, options)
        if reply.ending == "cut off" and reply.has_reasoned and not thinking_tokens:
            self._thinking_tokens = _THINKING_TOKENS
            return self.ask(instructions, prompt, max_tokens, temperature, schema)
        return reply

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Apply a function that asks this client to each item, a few at a time. The first error stops the rest."""
        # The very first goes alone, so that a wrong key or parameter costs one request.
        first = [] if self._has_answered else [work(item) for item in items[:1]]
        # Unlike an executor's, these threads do not hold up Ctrl-C while they wait for a reply.
        with ThreadPool(min(requests_at_once(), len(items) or 1)) as threads:
            return [*first, *threads.imap(work, items[len(first) :])]
