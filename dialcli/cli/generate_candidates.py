"""`dialcli generate-candidates`, which has a language model write candidate turns."""

import re
import time
from typing import Annotated

import typer

from dialcli.cli import completing
from dialcli.cli.options import (
    CorpusOption,
    DeviceOption,
    JsonOption,
    LlmOption,
    SeedOption,
    WorkspaceOption,
    YesOption,
    llm_choice,
    open_workspace,
)
from dialcli.dialogue import Split
from dialcli.errors import DialError


def generate_candidates(
    context: typer.Context,
    domain: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this domain; repeatable.", autocompletion=completing.domains),
    ] = None,
    split: Annotated[Split | None, typer.Option(metavar="train|validation|test", help="Only this split.")] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="States in all, those already done included.")] = 200,
    count: Annotated[
        int, typer.Option("-k", "--count", min=1, max=64, metavar="N", help="Candidates for each state.")
    ] = 5,
    shard: Annotated[str, typer.Option(metavar="I/N", help="Only the I-th of N parts; see `dialcli merge`.")] = "1/1",
    llm: LlmOption = None,
    yes: YesOption = False,
    seed: SeedOption = 0,
    corpus: CorpusOption = None,
    device: DeviceOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Have a language model write candidate turns."""
    from dialcli.cli import output
    from dialcli.data.candidates import generate

    started, part = time.monotonic(), _parse_shard(shard)
    opened = open_workspace(context)
    opened.require_writable()
    found = opened.corpora.get(corpus)
    if not (entries := found.select(split, domain or None)):
        raise DialError(f"The {split} split has no such dialogue. Leave out --split or --domain.")
    model = llm_choice(opened, llm, device, yes=yes).open()
    done = generate(opened, found, entries, model, limit=limit, count=count, seed=seed, shard=part)
    seconds = round(time.monotonic() - started, 1)
    if as_json:
        output.print_json(vars(done) | {"seconds": seconds})
    else:
        output.say(
            f"{done.states:,} states have {done.candidates:,} candidates ({done.new_states:,} new, in {seconds:.0f} s)."
        )


def _parse_shard(text: str) -> tuple[int, int]:
    """Job arrays count from 0 or from 1, so 0 is the same as N."""
    match = re.fullmatch(r"\s*(\d+)\s*/\s*([1-9]\d*)\s*", text)
    if not match or int(match[1]) > int(match[2]):
        raise typer.BadParameter("give a part and the number of parts, as in 2/8.", param_hint="--shard")
    return (int(match[1]) - 1) % int(match[2]), int(match[2])
