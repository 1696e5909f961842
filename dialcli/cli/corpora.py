"""`dialcli corpora` and its subcommands."""

from typing import Annotated

import typer

from dialcli.cli import completing
from dialcli.cli.options import JsonOption, WorkspaceOption, inherited, open_workspace
from dialcli.errors import DialError

app = typer.Typer()
CorpusArgument = Annotated[
    str, typer.Argument(metavar="CORPUS", help="The corpus's name.", autocompletion=completing.corpora)
]


@app.callback(invoke_without_command=True)
def corpora(context: typer.Context, workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """List and remove corpora; show or set their tasks."""
    if context.invoked_subcommand is None:
        list_corpora(context)


@app.command("list")
def list_corpora(context: typer.Context, workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """List the corpora."""
    from dialcli.cli import output
    from dialcli.workspace.corpora import EMPTY

    store = open_workspace(context).corpora
    found = [
        {"name": its.name, "task": its.task, "dialogues": len(its.entries), "turns": its.turns, "domains": its.domains}
        for its in map(store.get, store.tasks())
    ]
    if inherited(context, "as_json"):
        output.print_json({"corpora": found})
    elif found:
        rows = [[len(fact) if isinstance(fact, dict) else fact for fact in each.values()] for each in found]
        output.table(list(found[0]), rows)
    else:
        output.say(EMPTY)


@app.command()
def remove(
    context: typer.Context, corpus: CorpusArgument, workspace: WorkspaceOption = None, as_json: JsonOption = False
) -> None:
    """Remove a corpus, with all that was made from its text. Runs, rehearsals and ratings stay."""
    from dialcli.cli import output
    from dialcli.workspace.removal import remove_corpus

    count, remaining = remove_corpus(open_workspace(context), corpus)
    facts = {"removed": corpus, "dialogues": count} | vars(remaining)
    said = f"Removed {corpus} and its {count:,} dialogues."
    output.with_notes(facts, said, remaining.notes("it"), as_json=bool(inherited(context, "as_json")))


@app.command()
def task(
    context: typer.Context,
    corpus: CorpusArgument,
    new: Annotated[
        str | None,
        typer.Argument(metavar="TASK", help="A TOML file, or a task's name.", autocompletion=completing.tasks),
    ] = None,
    whole: Annotated[bool, typer.Option("--whole", help="Print every key, also those that it inherits.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a corpus's task and acts as TOML, or give it another."""
    from dialcli.cli import output
    from dialcli.ingest.pipeline import given_task
    from dialcli.progress import note
    from dialcli.taskspec.loading import as_toml, load_task, own_tables, whole_tables

    opened = open_workspace(context)
    found = opened.corpora.get(corpus)
    reference = found.task
    if new is not None:
        given, base = given_task(new), load_task(reference, opened)
        if given.task.kind != base.kind:
            raise DialError(f"{corpus} is for the task {base.extends}. Ingest its files anew to make it {new}.")
        opened.require_writable()
        opened.corpora.set_task(found.name, reference := given.stored_in(opened))
        note(f"{found.name} now has the task {reference}. Its runs keep theirs: train again to use it.")
    tables = whole_tables(reference, opened) if whole else own_tables(reference, opened)
    if inherited(context, "as_json"):
        output.print_json({"corpus": found.name, "task": reference, "tables": tables})
    elif new is None:
        output.print_line(as_toml(tables).encode())
