import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import typer

from dialcli.cli.app import app

ROOT = Path(__file__).parents[1]


def run(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, check=True, **options)


def test_help_loads_nothing_heavy():
    loaded = set(re.findall(r"\| +(\w+)", run("-X", "importtime", "-m", "dialcli", "--help").stderr))
    assert "typer" in loaded
    assert not loaded & {"torch", "numpy", "llama_cpp", "onnxruntime", "rich", "msgspec"}


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completions_are_current(shell):
    script = run("-m", "dialcli", env=os.environ | {"_DIALCLI_COMPLETE": f"source_{shell}"}).stdout
    assert (ROOT / "completions" / f"dialcli.{shell}").read_text() == script, "run `make completions`"


def test_the_manual_names_every_command_and_option():
    manual = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    for name, command in typer.main.get_command(app).commands.items():
        flags = [option.opts[0] for option in command.params if option.opts[0].startswith("-")]
        assert [word for word in (f"`{name}", *flags) if word not in manual] == []


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    run("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source)
    shutil.rmtree(source)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {path.relative_to(ROOT).as_posix() for path in (ROOT / "dialcli").rglob("*.py")} <= set(
            archive.namelist()
        )
        shipped = {f"dialcli_{path.relative_to(ROOT).as_posix()}" for path in (ROOT / "models" / "court").rglob("*.*")}
        assert shipped <= set(archive.namelist())
        archive.extractall(tmp_path / "site")
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    places = (
        "import dialcli, dialcli_kernels as k, dialcli_models as m; print(dialcli.__file__, k.__file__, m.__file__)"
    )
    assert run("-c", places, **outside).stdout.count(str(tmp_path / "site")) == 3

    shown = run("-m", "dialcli", "demo", "--llm", "smollm2-135m", **outside).stdout
    assert "fictional" in shown
    assert len(re.findall(r"Agent: \w.+[?.\"]\n", shown)) == 4
    assert shown.rstrip().endswith("dialcli eval rol-criminal similarity random")
    assert not Path(os.environ["DIALCLI_WORKSPACE"]).exists()
