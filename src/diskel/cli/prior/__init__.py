"""``diskel prior``."""

from collections.abc import Callable

from cyclopts import App

from diskel.cli.prior import judging, learning, sampling, showing

app = App(name="prior", help="Learn which poses are likely, and judge shapes by that.")

_COMMANDS: dict[str, Callable[..., object]] = {
    "fit": learning.fit_prior,
    "update": learning.update_prior,
    "show": showing.show_prior,
    "score": judging.score_shapes,
    "landmarks": judging.find_landmarks,
    "sample": sampling.sample_shapes,
}
for place, (name, command) in enumerate(_COMMANDS.items()):
    app.command(command, name=name, sort_key=place)
