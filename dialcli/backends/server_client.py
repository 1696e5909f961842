"""Requests to an OpenAI-compatible server. No proxy or redirect is followed, so text goes only where the user said."""

import ipaddress
import os
import queue
import re
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import unquote, urlsplit

import msgspec

from dialcli.backends.llm import SECONDS_A_LOOK, Refused, in_threads
from dialcli.downloads import PASSING_STATUSES
from dialcli.errors import DialError
from dialcli.settings import whole_number

if TYPE_CHECKING:
    from urllib3 import BaseHTTPResponse

KEY_VARIABLE = "DIALCLI_API_KEY"
_CONNECTING_SECONDS = 10
_BLOCK = 1 << 16
_LONGEST_PAUSE = 30
_LONGEST_ASKED_PAUSE = 600
_Reply = TypeVar("_Reply")


class Unanswered(DialError):
    """The server did not answer, or failed in a way that may pass. It may answer later."""


class _StreamEvent(msgspec.Struct):
    error: Any = None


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
        [data] = in_threads(1, lambda _: self._read(path, body), [None])
        return self._decoded(path, form, data)

    def stream(self, path: str, form: type[_Reply], body: dict[str, Any]) -> Generator[_Reply | None, None, None]:
        """POST `body`, and yield each server-sent event as `form`, or None whenever the server is silent for a moment.

        A plain JSON reply counts as one event. Closing the generator closes the connection, and waits for nothing.
        """
        arrived = queue.SimpleQueue[_Reply | Exception | None]()
        opened: list[BaseHTTPResponse] = []
        abandoned = threading.Event()

        def listen() -> None:
            try:
                with self._opened(path, body | {"stream": True}, preloads=False) as reply:
                    opened.append(reply)
                    events = self._events(path, reply)
                    while not abandoned.is_set() and (data := next(events, None)) is not None:
                        arrived.put(self._decoded(path, form, data))
                arrived.put(None)
            except Exception as error:
                arrived.put(error)

        try:
            threading.Thread(target=listen, daemon=True).start()
            while True:
                try:
                    event = arrived.get(timeout=SECONDS_A_LOOK)
                except queue.Empty:
                    yield None
                    continue
                if event is None:
                    return
                if isinstance(event, Exception):
                    raise event
                yield event
        finally:
            abandoned.set()
            # This wakes the listener, which closes the reply. It raises if the listener has done so already.
            with suppress(ValueError, RuntimeError, OSError):
                for reply in opened:
                    reply.shutdown()

    def _events(self, path: str, reply: "BaseHTTPResponse") -> Iterator[bytes]:
        if "text/event-stream" not in reply.headers.get("Content-Type", "").lower():
            yield reply.data
            return
        rest = b""
        while block := _next_block(reply):
            *lines, rest = (rest + block).split(b"\n")
            for line in lines:
                field, _, data = line.partition(b":")
                if field == b"data" and data.strip() == b"[DONE]":
                    return
                # Older versions of llama-server give an error a field of its own.
                if field == b"error" or (field == b"data" and self._decoded(path, _StreamEvent, data).error):
                    said = self._safe(data.decode(errors="replace"))
                    raise Unanswered(f"{self.root} fails while it replies: {said} Check the server's log.")
                if field == b"data":
                    yield data
        raise Unanswered(f"{self.root} breaks off its reply before the end. Check the server's log.")

    def _read(self, path: str, body: dict[str, Any] | None) -> bytes:
        with self._opened(path, body, preloads=True) as reply:
            return reply.data

    @contextmanager
    def _opened(self, path: str, body: dict[str, Any] | None, *, preloads: bool) -> Iterator["BaseHTTPResponse"]:
        """A GET is the first contact, and does not wait for a server that is not there."""
        import urllib3

        method, retry = ("GET", self._retry.new(connect=0)) if body is None else ("POST", self._retry)
        url = self._url(path)
        try:
            reply = self._pool.request(method, url, json=body, retries=retry, redirect=False, preload_content=preloads)
            try:
                self._check_status(url, reply)
                yield reply
            finally:
                reply.close()
                reply.release_conn()
        except urllib3.exceptions.HTTPError as error:
            cause = self._safe(str(getattr(error, "reason", error)).rpartition(">: ")[2])
            raise Unanswered(
                f"{self.root} does not answer ({cause}). Start the server, or raise DIALCLI_LLM_TIMEOUT; "
                "the same command then carries on."
            ) from None

    def _url(self, path: str) -> str:
        return (self.root.removesuffix("/v1") if path.startswith("/api/") else self.root) + path

    def _check_status(self, url: str, reply: "BaseHTTPResponse") -> None:
        if reply.status in (401, 403):
            raise DialError(
                f"{self.root} refuses {'the key' if self._key else 'to answer with no key'}. Set {KEY_VARIABLE}."
            )
        if reply.status != 200:
            kind = Unanswered if reply.status in PASSING_STATUSES else Refused
            said = self._safe(reply.data.decode(errors="replace"))
            raise kind(f"{url} gives status {reply.status}: {said} Check the address and the server's log.")

    def _decoded(self, path: str, form: type[_Reply], data: bytes) -> _Reply:
        try:
            return msgspec.json.decode(data, type=form)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            url = self._url(path)
            raise DialError(f"{url} does not speak OpenAI's protocol ({error}). Check the address.") from None

    def _safe(self, text: str) -> str:
        """Without the key, also where JSON has escaped its characters."""
        key = r"\\*".join(map(re.escape, self._key)) or "(?!)"
        return " ".join(re.sub(key, "[key]", text[:10_000]).split())[:300]


def _next_block(reply: "BaseHTTPResponse") -> bytes:
    """Return the next bytes to arrive, or none once the connection is closed or broken."""
    import urllib3

    try:
        return reply.read1(_BLOCK)
    except urllib3.exceptions.ProtocolError:
        return b""


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
