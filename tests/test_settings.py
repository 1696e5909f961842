import pytest

from dialcli import progress
from dialcli.errors import DialError
from dialcli.settings import setting


def test_a_flag_outranks_the_environment_which_outranks_the_file(tmp_path, monkeypatch):
    assert setting("llm") is None
    (tmp_path / "config.toml").write_text('llm = "file"\r\n', encoding="utf-8-sig")
    monkeypatch.setenv("DIALCLI_CONFIG", str(tmp_path / "config.toml"))
    assert setting("llm") == "file"
    monkeypatch.setenv("DIALCLI_LLM", "environment")
    assert (setting("llm"), setting("llm", "flag")) == ("environment", "flag")


@pytest.mark.parametrize(
    ("text", "cause"), [("llm = ", "not valid TOML"), ('lmm = "x"', "'llm'"), ("llm = 3", "quotes")]
)
def test_a_bad_config_file_is_named_with_its_cause(tmp_path, monkeypatch, text, cause):
    (tmp_path / "config.toml").write_text(text)
    monkeypatch.setenv("DIALCLI_CONFIG", str(tmp_path / "config.toml"))
    with pytest.raises(DialError, match=rf"config\.toml.*{cause}"):
        setting("llm")


def test_a_log_gets_progress_with_the_time_left(monkeypatch, capsys):
    clock = iter([0, 30])
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock, 30))
    with progress.track("Encoding", 4) as advance:
        advance(1)
    assert capsys.readouterr() == ("", "Encoding: 25%, 1:30 left\n")
