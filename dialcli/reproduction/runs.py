"""The runs of a study. What is there already is not trained again."""

import re
from dataclasses import replace

from dialcli.methods.configuring import configure
from dialcli.methods.training import Request, corpus_for, inputs_key, train, training_sets
from dialcli.tasks import load_task
from dialcli.workspace import Workspace
from dialcli.workspace.runs import Run


def trained(workspace: Workspace, request: Request, llm: str | None = None) -> Run:
    """`llm` is the model that it must have learnt with. A user's own run of this name keeps its name."""
    corpus = corpus_for(workspace, request.method, request.corpus)
    method = configure(request.method, request.preset, request.overrides, load_task(corpus.task))
    wanted = request.method, request.seed, llm, None, corpus.name, sorted(corpus.domains)
    taken = training_sets(workspace, corpus, request)
    inputs = inputs_key(corpus, (dialogue for each, its in taken for dialogue in workspace.corpora.read(each, its)))
    for name in (request.run_name, re.sub(r"[^\w.-]+", "-", f"{request.run_name}-reproduced-{corpus.name}")):
        for version in reversed(workspace.runs.versions(name)):
            record = (run := workspace.runs.get(f"{name}@{version}")).record
            origin = record.report.get("llm"), record.report.get("begun_from")
            found = record.method, record.seed, *origin, record.corpus, record.domains
            if found != wanted or record.inputs != inputs:
                continue
            if configure(record.method, "default", record.config) == method:
                return run
        if not workspace.runs.versions(name):
            break
    return train(workspace, replace(request, name=name))
