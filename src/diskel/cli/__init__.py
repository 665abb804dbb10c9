"""The ``diskel`` command. Each subcommand's module loads only when it is called."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence

from cyclopts import App

from diskel.cli.guard import discard, guarded
from diskel.cli.output import brief_warnings, print_error
from diskel.errors import DiskelError

# Each command's place in this package, and its line in the list of commands.
_COMMANDS = {
    "demo": ("demo:demo", "Show what diskel does, in one picture. It needs no files."),
    "skeleton": ("skeleton:skeleton", "List the limbs of each shape."),
    "measure": ("measure:measure", "Measure each shape, or each of its parts."),
    "match": ("match:match", "Compare two shapes, and pair their limbs."),
    "index": ("galleries:index", "Save shapes as a gallery to search."),
    "search": ("galleries:search", "Find the nearest shapes in a gallery."),
    "classify": ("classify:classify", "Name shapes after labelled examples."),
    "evaluate": ("evaluate:evaluate", "Score how well a labelled folder is found and named."),
    "find": ("find:find", "Find a shape, or a crop, in pictures."),
    "prior": ("prior:app", "Learn which poses are likely, and judge shapes by that."),
    "hand": ("hand:app", "Find the 3D pose of hands in photos and video."),
    "puppet": ("puppet:app", "Track a hand in video, and let it work a desk lamp."),
    "warm-up": ("warmup:warm_up", "Compile now what would be compiled on first use."),
}
# Importing and compiling make many objects that last, which Python's default of 700 would search over and over.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def _build_app(for_listing: bool) -> App:
    """A command's own help is its docstring. The list of them has summaries, so that it need not import them all."""
    built = App(name="diskel", help="Find the limbs of silhouettes; compare, classify and judge their shapes.")
    for place, (name, (target, summary)) in enumerate(_COMMANDS.items()):
        built.command(f"diskel.cli.{target}", name=name, sort_key=place, help=summary if for_listing else None)
    return built


app = _build_app(for_listing=False)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status. What a user can mend is reported without a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name may have letters that the console lacks.
    if arguments is None:  # The process is ours alone.
        arguments = sys.argv[1:]
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    parser = app if arguments and arguments[0] not in app.help_flags else _build_app(for_listing=True)
    try:
        command, call, _ = parser.parse_args(arguments, exit_on_error=True, print_error=True)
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
