"""Who may call the server: anyone on this machine, or anyone with an API key."""

import hashlib
import hmac
import os
from dataclasses import dataclass
from ipaddress import ip_address

from sandarbha.errors import UserError
from sandarbha.serving.steps.calls import Refusal

KEYS_VARIABLE = "SANDARBHA_API_KEYS"


def is_loopback(host: str | None) -> bool:
    """Whether a name or an address can only mean this machine."""
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def _hash_key(key: str) -> bytes:
    """Hash a key for comparison. Hashes are of one length, so the time taken tells nothing of a key's length."""
    return hashlib.sha256(key.encode(errors="replace")).digest()


@dataclass(frozen=True)
class Access:
    """The checks that a request must pass."""

    key_hashes: tuple[bytes, ...]  # empty if no key is needed
    loopback_only: bool

    @classmethod
    def for_host(cls, host: str, policy: str) -> "Access":
        """Read the keys for a server that listens on `host`, and refuse to go on if it needs some and has none.

        `policy` is the `api_key` setting.
        """
        keys = [] if policy == "none" else os.environ.get(KEYS_VARIABLE, "").replace(",", " ").split()
        if not keys and policy == "required":
            raise UserError(f"`api_key` is `required`, but {KEYS_VARIABLE} is not set. Set it on every node.")
        if not keys and policy == "auto" and not is_loopback(host):
            raise UserError(
                f"On {host}, other machines could call this server. Set {KEYS_VARIABLE}, or listen on 127.0.0.1. "
                "To serve with no key, give --no-api-key, or `api_key: none`."
            )
        return cls(tuple(map(_hash_key, keys)), loopback_only=not keys and policy == "auto")

    def check_host(self, name: str | None) -> None:
        """On a loopback-only server, refuse a request whose Host header has another name.

        Listening on loopback is not enough: a web page can point its name at 127.0.0.1, and a proxy can let others in.
        """
        if self.loopback_only and not is_loopback(name):
            raise Refusal(403, f"With no API key, this server answers only as localhost. Set {KEYS_VARIABLE}.")

    def check_key(self, key: str | None) -> None:
        """On a server with keys, refuse a request that has none of them."""
        if self.key_hashes and not key:
            raise Refusal(401, "This server needs an API key. Send `Authorization: Bearer KEY`.")
        # Every key is compared, so the time taken does not tell which one matched.
        matches = [hmac.compare_digest(_hash_key(key or ""), key_hash) for key_hash in self.key_hashes]
        if matches and not any(matches):
            raise Refusal(403, "Invalid API key.")
