"""Who may call: anyone on this machine, or anyone with a key."""

import hashlib
import hmac
import os
from dataclasses import dataclass
from ipaddress import ip_address

from sandarbha.errors import UserError
from sandarbha.serving.steps.calls import Refusal

KEYS = "SANDARBHA_API_KEYS"


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def _digest(key: str) -> bytes:
    """Digests are of one length, so a comparison's time tells nothing of a key's."""
    return hashlib.sha256(key.encode(errors="replace")).digest()


@dataclass(frozen=True)
class Access:
    digests: tuple[bytes, ...]
    is_local: bool

    @classmethod
    def on(cls, host: str, api_key: str) -> "Access":
        keys = [] if api_key == "none" else os.environ.get(KEYS, "").replace(",", " ").split()
        if not keys and api_key == "required":
            raise UserError(f"`api_key` is `required`, but {KEYS} is not set. Set it on every node.")
        if not keys and api_key == "auto" and not is_loopback(host):
            raise UserError(
                f"On {host}, other machines could call this server. Set {KEYS}, or listen on 127.0.0.1. "
                "To serve with no key, give --no-api-key, or `api_key: none`."
            )
        return cls(tuple(map(_digest, keys)), is_local=not keys and api_key == "auto")

    def check_host(self, name: str | None) -> None:
        """A web page can point its own name at 127.0.0.1, and a proxy can open it to others."""
        if self.is_local and not is_loopback(name):
            raise Refusal(403, f"With no API key, this server answers only as localhost. Set {KEYS}.")

    def check_key(self, key: str | None) -> None:
        if self.digests and not key:
            raise Refusal(401, "This server needs an API key. Send `Authorization: Bearer KEY`.")
        if self.digests and not sum(hmac.compare_digest(_digest(key or ""), own) for own in self.digests):
            raise Refusal(403, "Invalid API key.")
