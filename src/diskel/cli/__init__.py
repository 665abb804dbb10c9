"""The ``diskel`` command. Each subcommand's module loads only when it is called."""

import io
import sys
from collections.abc import Sequence

from cyclopts import App

from diskel.cli.guard import discard, guarded
from diskel.cli.output import brief_warnings, print_error
from diskel.errors import DiskelError

_COMMANDS = {
    "demo": "demo:demo",
    "skeleton": "skeleton:skeleton",
    "measure": "measure:measure",
    "match": "match:match",
    "index": "galleries:index",
    "search": "galleries:search",
    "classify": "classify:classify",
    "evaluate": "evaluate:evaluate",
    "find": "find:find",
    "prior": "prior:app",
    "hand": "hand:app",
    "puppet": "puppet:app",
    "warm-up": "warmup:warm_up",
}

app = App(name="diskel", help="Match silhouettes by their disconnected skeletons.")
for _place, (_name, _target) in enumerate(_COMMANDS.items()):
    app.command(f"diskel.cli.{_target}", name=_name, sort_key=_place)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status. What a user can mend is reported without a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name may have letters that the console lacks.
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if not arguments or arguments[0] in app.help_flags:
            for name in _COMMANDS:
                _ = app[name]  # The list of commands shows the summaries of those that are loaded.
        command, call, _ = app.parse_args(arguments, exit_on_error=True, print_error=True)
        with guarded(command, call), brief_warnings():
            return command(*call.args, **call.kwargs) or 0
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        discard(sys.stdout)  # Python must not flush into the pipe at exit.
        return 1
    except (DiskelError, OSError) as error:
        print_error(error)
        return 1
    except MemoryError as error:
        print_error(f"out of memory: {error}")
        return 1
