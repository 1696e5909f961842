"""The app of `dialcli chat`: choose a case, check it, argue it."""

import sqlite3
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import Footer, Static

from dialcli.errors import DialError
from dialcli.progress import printable
from dialcli.rehearsal.backstage import Backstage
from dialcli.rehearsal.matter import Papers
from dialcli.rehearsal.record import Rules, Setup
from dialcli.rehearsal.session import Rehearsal
from dialcli.tasks import load_task
from dialcli.tui.choosing import ChoosingScreen
from dialcli.tui.look import THEME, literal
from dialcli.tui.moot import MootScreen
from dialcli.tui.offstage import Offstage
from dialcli.tui.setup import SetupScreen
from dialcli.workspace.rehearsals import RehearsalStore


class WaitingScreen(Screen[None]):
    def __init__(self, offstage: Offstage, privacy: str) -> None:
        super().__init__()
        self._offstage, self._privacy = offstage, privacy

    def compose(self) -> ComposeResult:
        yield Static(id="waiting")
        yield Static(literal(self._privacy), classes="aside")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.set_interval(0.1, lambda: self.query_one("#waiting", Static).update(self._offstage.status()))


class ChatApp(App[None]):
    CSS_PATH = "chat.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q", "quit", "Quit", priority=True)]

    def __init__(
        self,
        backstage: Backstage,
        papers: Papers,
        rules: Rules,
        store: RehearsalStore | None,
        rehearsal: Rehearsal | None = None,
        *,
        explain: bool = False,
        briefs: Sequence[Path] = (),
    ) -> None:
        """`briefs` are read once the first screen is up."""
        super().__init__()
        self.rehearsal = rehearsal
        self.failure: DialError | None = None
        self._backstage, self._papers, self._rules, self._store = backstage, papers, rules, store
        self._explain, self._briefs, self._offstage = explain, briefs, Offstage()
        self._privacy = backstage.privacy
        self.register_theme(THEME)
        self.theme = THEME.name

    def get_default_screen(self) -> Screen[None]:
        return WaitingScreen(self._offstage, self._privacy)

    def on_mount(self) -> None:
        self._convene()

    def on_unmount(self) -> None:
        self._offstage.close()

    def complain(self, error: Exception) -> None:
        remedy = "" if isinstance(error, DialError) else ". Check the path, its permissions and the free space."
        self.notify(printable(f"{error}{remedy}"), severity="error", markup=False, timeout=15)

    @work
    async def _convene(self) -> None:
        try:
            if self._briefs:
                read = partial(self._papers.with_briefs, self._briefs)
                self._papers = await self._offstage.run(read, "Reading the briefs")
            if not (self.rehearsal or load_task(self._rules.task).moot.has_case):
                self.rehearsal = Rehearsal(await self._prepare(), self._store)
            if not (self.rehearsal or self._papers.briefs or self._papers.case or self._papers.question):
                await self._choose()
            self.rehearsal = rehearsal = self.rehearsal or Rehearsal(await self._settle(), self._store)
            host = await self._offstage.run(partial(self._backstage.host, rehearsal.setup), "Loading the agent")
        except DialError as error:
            self.failure = error
            self.exit()
        else:
            await self.push_screen(MootScreen(rehearsal, host, self._offstage, self.complain, explain=self._explain))

    async def _choose(self) -> None:
        screen = ChoosingScreen(self._backstage, self._papers, load_task(self._rules.task), self._store, self._offstage)
        chosen = await self.push_screen_wait(screen)
        if isinstance(chosen, Rehearsal):
            self.rehearsal = chosen
        else:
            self._papers = chosen

    async def _settle(self) -> Setup:
        self.run_worker(self._warm_up(self._papers, self._rules))
        while True:
            self._papers, self._rules = await self.push_screen_wait(
                SetupScreen(self._papers, self._rules, self._privacy)
            )
            try:
                return await self._prepare()
            except DialError as error:
                self.complain(error)

    async def _prepare(self) -> Setup:
        return await self._offstage.run(partial(self._backstage.prepare, self._papers, self._rules), "Preparing")

    async def _warm_up(self, papers: Papers, rules: Rules) -> None:
        """The models load, and the briefs are read, while the user checks the case."""
        try:
            await self._offstage.run(lambda: self._backstage.host(self._backstage.prepare(papers, rules)), "Preparing")
        except (DialError, OSError, sqlite3.Error):
            return  # It comes up again, and is shown, once the user begins.
