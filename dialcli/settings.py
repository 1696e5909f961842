"""Settings, by rank: flag, environment, `config.toml`, default."""

import os
import tomllib
from pathlib import Path

import platformdirs

from dialcli.errors import DialError, unknown
from dialcli.files import is_writable

NAMES = (
    "workspace",
    "cache",
    "llm",
    "llm_concurrency",
    "llm_timeout",
    "llm_retries",
    "device",
    "oyez_url",
    "craigslist_url",
    "empathetic_url",
    "dailydialog_url",
    "wordnet_url",
)


def config_file() -> Path:
    """Return the path that `DIALCLI_CONFIG` names, or else that of `config.toml` in the user's config folder."""
    return Path(os.environ.get("DIALCLI_CONFIG") or platformdirs.user_config_path("dialcli") / "config.toml")


def setting(name: str, flag: object = None) -> str | None:
    """Return the flag if it is given, else the variable `DIALCLI_NAME`, else the value in `config.toml`, else None."""
    if flag is not None:
        return str(flag)
    return os.environ.get(f"DIALCLI_{name.upper()}") or _configured().get(name)


def whole_number(name: str, default: int, least: int = 0) -> int:
    """Return a setting as an integer, and raise unless it is a whole number of `least` or more."""
    text = (setting(name) or str(default)).strip()
    if not text.isdecimal() or int(text) < least:
        raise DialError(f"The setting {name} is '{text}'. Make it a whole number of {least} or more.")
    return int(text)


def workspace_folder(flag: Path | None = None) -> Path:
    """Return the folder that the flag or the settings name, or else dialcli's in the user's data folder."""
    return Path(setting("workspace", flag) or platformdirs.user_data_path("dialcli")).expanduser()


def cache_folder() -> Path:
    """Return the folder for models and other downloads: the setting `cache`, or else the platform's own."""
    return Path(setting("cache") or platformdirs.user_cache_path("dialcli")).expanduser()


def passage_scores_folder() -> Path:
    """Return the folder for the passage model's scores of the users' documents."""
    return cache_folder() / "passage-scores"


def scratch_folder() -> str | None:
    """Return the cache folder for large temporary files, or None if it cannot be written.

    The system's own folder for them is often in memory.
    """
    if not is_writable(folder := cache_folder()):
        return None
    folder.mkdir(parents=True, exist_ok=True)
    return str(folder)


def _configured() -> dict[str, str]:
    path = config_file()
    if not path.exists():
        return {}
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise DialError(f"{path} is not valid TOML in UTF-8 ({error}). Mend or remove it.") from error
    for name, value in values.items():
        if name not in NAMES:
            raise DialError(f"{path}: {unknown('setting', name, NAMES)}")
        if not isinstance(value, int | str if name.startswith("llm_") else str):
            raise DialError(f"{path}: the value of '{name}' must be text in quotes.")
    return {name: str(value) for name, value in values.items()}
