"""The ``diskel`` command. Each subcommand's module loads only when it is called."""

import os
import sys
from collections.abc import Sequence

from cyclopts import App

from diskel.errors import DiskelError

_COMMANDS = {
    "hand": "hand:app",
    "puppet": "puppet:app",
}

app = App(name="diskel", help="Match silhouettes by their disconnected skeletons.", result_action="return_value")
for _name, _target in _COMMANDS.items():
    app.command(f"diskel.cli.{_target}", name=_name)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status. What a user can mend is reported without a traceback."""
    try:
        return app(arguments) or 0
    except BrokenPipeError:
        # The reader, such as head, has had enough; Python must not flush into the pipe at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (DiskelError, OSError) as error:
        print(f"diskel: {error}", file=sys.stderr)
        return 1
