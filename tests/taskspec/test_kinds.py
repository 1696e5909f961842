import pytest

from dialcli.agents.kind import Agents, agents_of
from dialcli.data.env import Env, env_of
from dialcli.errors import DialError
from dialcli.evaluation.kind import Evaluator, evaluator_type
from dialcli.taskspec.kinds import KINDS
from dialcli.taskspec.loading import GivenTask, load_task, own_tables, shipped
from dialcli.workspace import Workspace

FOREIGN = 'extends = "bargain"\n[roles]\nagent = "Dealer"\n[pressing]\nmost_in_a_row = 2\n'


def test_every_kind_has_a_task_and_its_three_parts():
    tasks = list(map(load_task, shipped()))
    assert {task.kind for task in tasks} == set(KINDS)
    for task in tasks:
        assert isinstance(env_of(task), Env) and isinstance(agents_of(task), Agents)
        assert issubclass(evaluator_type(task), Evaluator)


def test_a_table_of_another_kind_is_refused_in_a_new_file_and_dropped_from_a_stored_one(workspace, tmp_path):
    (path := tmp_path / "mine.toml").write_text(FOREIGN)
    with pytest.raises(DialError, match="pressing: There is no key named 'pressing'"):
        GivenTask.named(str(path))
    reference = workspace.task_files.put("mine", FOREIGN)
    assert load_task(reference, workspace).roles["agent"] == "Dealer"
    assert own_tables(reference, workspace) == {"extends": "bargain", "roles": {"agent": "Dealer"}}


def test_a_workspace_does_not_see_anothers_tasks(workspace, tmp_path):
    reference = workspace.task_files.put("mine", 'extends = "interview"\n')
    assert load_task(reference, workspace).own_acts
    with Workspace(tmp_path / "other") as other, pytest.raises(DialError, match="The workspace lacks tasks/mine@"):
        load_task(reference, other)
