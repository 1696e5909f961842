"""Starts the `dialcli` command."""

import sys

from dialcli.threads import wait_passively


def main() -> None:
    """Run the command that the arguments name."""
    wait_passively()
    # Ctrl-C may come while the commands are still being loaded.
    try:
        from dialcli.cli import app

        app.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
