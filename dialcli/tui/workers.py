"""Slow work, off the screen's thread."""

import asyncio
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from textual.content import Content

from dialcli import progress
from dialcli.tui.look import literal

_Result = TypeVar("_Result")
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_BAR = 12
_SWITCH_SECONDS = 0.0002


class _Stopped(BaseException):
    pass


class WorkerThread:
    """A worker thread runs one job at a time, as the models cannot be shared.

    A cancelled job ends when it next reports progress.
    """

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._doing: tuple[str, float | None] = "", None
        # Drawing gives the interpreter up often, and would wait 5 ms for it each time while torch is imported.
        self._usual_interval = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)

    async def run(self, job: Callable[[], _Result], label: str) -> _Result:
        """Run a job on the thread and return its result. `label` is the status until the job reports its own."""
        unwanted = threading.Event()

        def listen(doing: str, share: float | None) -> None:
            if unwanted.is_set():
                raise _Stopped
            self._doing = doing, share

        def work() -> _Result:
            with progress.shown_by(listen):
                listen(label, None)
                return job()

        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        finally:
            unwanted.set()

    def status(self) -> Content:
        """Return a spinner and what the job is doing, with a progress bar if it has reported a share."""
        doing, share = self._doing
        done = round(_BAR * min(share or 0, 1))
        bar = [("━" * done, "$primary"), ("━" * (_BAR - done), "$panel")] if share else []
        return Content.assemble(
            (_SPINNER[int(10 * time.monotonic()) % len(_SPINNER)], "$primary"), " ", literal(doing), " ", *bar
        )

    def close(self) -> None:
        """Drop the queued jobs, wait for the running one, and restore the interpreter's switch interval."""
        self._thread.shutdown(cancel_futures=True)
        sys.setswitchinterval(self._usual_interval)
