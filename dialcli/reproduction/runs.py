"""The runs of a study. What is there already is not trained again."""

import re
from dataclasses import replace

from dialcli.methods.config import configure
from dialcli.methods.request import TrainingRequest
from dialcli.methods.train import train_run
from dialcli.methods.training_data import corpus_for, inputs_key, training_sets
from dialcli.taskspec.loading import load_task
from dialcli.workspace import Workspace
from dialcli.workspace.runs import Run


def trained(workspace: Workspace, request: TrainingRequest, llm: str | None = None) -> Run:
    """Return a stored run that has the request's settings and training data, or else train one.

    `llm` is the model that it must have learnt with. A user's own run of this name keeps its name: the new one is then
    NAME-reproduced-CORPUS.
    """
    corpus = corpus_for(workspace, request.method_name, request.corpus)
    method = configure(request.method, request.preset, request.overrides, load_task(corpus.task, workspace))
    wanted = request.method, request.seed, llm, None, corpus.name, sorted(corpus.domains)
    taken = training_sets(workspace, corpus, request)
    inputs = inputs_key(corpus, (dialogue for each, its in taken for dialogue in workspace.corpora.read(each, its)))
    for name in (request.run_name, re.sub(r"[^\w.-]+", "-", f"{request.run_name}-reproduced-{corpus.name}")):
        for version in reversed(workspace.runs.versions(name)):
            record = (run := workspace.runs.get(f"{name}@{version}")).record
            origin = record.report.llm, record.report.begun_from
            found = record.method, record.seed, *origin, record.corpus, record.domains
            if found != wanted or record.inputs != inputs:
                continue
            if configure(record.method, "default", record.config) == method:
                return run
        if not workspace.runs.versions(name):
            break
    return train_run(workspace, replace(request, name=name))
