import ast
import os
import re
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import pytest
import typer

from dialcli.cli.app import app
from docs import generate_settings
from docs.generate_commands import leaves, reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("models/**/*.md"))]


def run(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, check=True, **options)


def test_help_loads_nothing_heavy():
    loaded = set(re.findall(r"\| +(\w+)", run("-X", "importtime", "-m", "dialcli", "--help").stderr))
    assert "typer" in loaded
    assert not loaded & {"torch", "numpy", "llama_cpp", "onnxruntime", "rich", "msgspec"}


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completions_are_current(shell):
    script = run("-m", "dialcli", env=os.environ | {"_DIALCLI_COMPLETE": f"source_{shell}"}).stdout
    assert (ROOT / "completions" / f"dialcli.{shell}").read_text() == script, "run `make docs`"


def test_the_command_reference_is_current():
    assert (ROOT / "docs" / "commands.md").read_text(encoding="utf-8") == reference(), "run `make docs`"


def test_the_reference_of_settings_is_current():
    assert (ROOT / "docs" / "settings.md").read_text(encoding="utf-8") == generate_settings.reference(), (
        "run `make docs`"
    )


def nodes():
    paths = sorted((ROOT / "dialcli").rglob("*.py"))
    return [(path, node) for path in paths for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]


def test_no_two_classes_share_a_name():
    names = Counter(node.name for _, node in nodes() if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_list_or_text_is_multiplied_by_a_truth_value():
    def is_so(node):
        literal = isinstance(node.left, ast.List | ast.JoinedStr) or isinstance(getattr(node.left, "value", None), str)
        truth = isinstance(node.right, ast.Compare | ast.BoolOp | ast.UnaryOp) or ast.unparse(node.right).startswith(
            "bool("
        )
        return isinstance(node.op, ast.Mult) and literal and truth

    assert [f"{path}:{node.lineno}" for path, node in nodes() if isinstance(node, ast.BinOp) and is_so(node)] == []


def test_every_command_takes_json_and_a_workspace():
    for name, command in leaves(typer.main.get_command(app)):
        assert {"--json", "--workspace"} <= {option.opts[0] for option in command.params}, name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_in_the_manual_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], file


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    run("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source)
    shutil.rmtree(source)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        own = {path.relative_to(ROOT).as_posix() for path in (ROOT / "dialcli").rglob("*.*") if path.suffix != ".pyc"}
        assert own <= set(archive.namelist()) and not [name for name in archive.namelist() if "/training/" in name]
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
