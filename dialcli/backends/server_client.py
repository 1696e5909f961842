"""Requests to an OpenAI-compatible server. No proxy or redirect is followed, so text goes only where the user said."""

import ipaddress
import os
import re
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

import msgspec

from dialcli.backends.llm import Refused, in_threads
from dialcli.downloads import PASSING_STATUSES
from dialcli.errors import DialError
from dialcli.settings import whole_number

KEY_VARIABLE = "DIALCLI_API_KEY"
_CONNECTING_SECONDS = 10
_LONGEST_PAUSE = 30
_LONGEST_ASKED_PAUSE = 600
_Reply = TypeVar("_Reply")


class Unanswered(DialError):
    """The server did not answer, or failed in a way that may pass. It may answer later."""


@dataclass(frozen=True)
class Address:
    """An address holds a server's base URL, the model that was named if any, and whether the host is loopback."""

    root: str
    model: str
    is_local: bool

    @classmethod
    def parse(cls, url: str) -> "Address":
        """Read `http://HOST:PORT[/PATH][#MODEL]`. No error repeats the URL, since it may hold a key."""
        try:
            parts = urlsplit(url)
            host, _ = parts.hostname, parts.port
        except ValueError:
            host = None
        if not host:
            raise DialError("The server's address has no host, or a wrong port. Write it as http://127.0.0.1:8080.")
        if "@" in parts.netloc or parts.query:
            raise DialError(f"A server's address is stored, so it may hold no password or query. Set {KEY_VARIABLE}.")
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        return cls(f"{parts.scheme}://{parts.netloc}{path}", unquote(parts.fragment), _is_loopback(host))


class Client:
    """A client sends requests to one server, with the API key, and retries those whose failure may pass."""

    def __init__(self, root: str) -> None:
        import urllib3

        self.root, self._key = root, os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise DialError(f"{KEY_VARIABLE} holds characters that no key has. Set it again.")
        self.at_once = whole_number("llm_concurrency", 8, least=1)
        self._retry = urllib3.Retry(
            whole_number("llm_retries", 8),
            allowed_methods=None,
            status_forcelist=PASSING_STATUSES,
            backoff_factor=0.5,
            backoff_max=_LONGEST_PAUSE,
            retry_after_max=_LONGEST_ASKED_PAUSE,
            raise_on_status=False,
            other=0,
        )
        self._pool = urllib3.PoolManager(
            maxsize=self.at_once,
            block=True,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else None,
            timeout=urllib3.Timeout(connect=_CONNECTING_SECONDS, read=whole_number("llm_timeout", 300, least=1)),
        )

    def ask(self, path: str, form: type[_Reply], body: dict[str, Any] | None = None) -> _Reply:
        """GET the path, or POST `body` to it, and return the JSON reply as `form`.

        A path that begins with /api/ is Ollama's own, and lies beside /v1.
        """
        [reply] = in_threads(1, lambda _: self._ask(path, form, body), [None])
        return reply

    def _ask(self, path: str, form: type[_Reply], body: dict[str, Any] | None) -> _Reply:
        """A GET is the first contact, and does not wait for a server that is not there."""
        import urllib3

        method, retry = ("GET", self._retry.new(connect=0)) if body is None else ("POST", self._retry)
        url = (self.root.removesuffix("/v1") if path.startswith("/api/") else self.root) + path
        try:
            reply = self._pool.request(method, url, json=body, retries=retry, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            cause = self._safe(str(getattr(error, "reason", error)).rpartition(">: ")[2])
            raise Unanswered(
                f"{self.root} does not answer ({cause}). Start the server, or raise DIALCLI_LLM_TIMEOUT; "
                "the same command then carries on."
            ) from None
        if reply.status in (401, 403):
            raise DialError(
                f"{self.root} refuses {'the key' if self._key else 'to answer with no key'}. Set {KEY_VARIABLE}."
            )
        if reply.status != 200:
            kind = Unanswered if reply.status in PASSING_STATUSES else Refused
            said = self._safe(reply.data.decode(errors="replace"))
            raise kind(f"{url} gives status {reply.status}: {said} Check the address and the server's log.")
        try:
            return msgspec.json.decode(reply.data, type=form)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise DialError(f"{url} does not speak OpenAI's protocol ({error}). Check the address.") from None

    def _safe(self, text: str) -> str:
        """Without the key, also where JSON has escaped its characters."""
        key = r"\\*".join(map(re.escape, self._key)) or "(?!)"
        return " ".join(re.sub(key, "[key]", text[:10_000]).split())[:300]


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
