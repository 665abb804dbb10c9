"""The network that looks over a whole picture, at several sizes, for what may be hands."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array
from diskel.hands.finding.network import Layer, Network
from diskel.hands.finding.resampling import border_color, resampled
from diskel.hands.finding.squares import Square

#: It knows hands of these spans, in pixels, and speaks for each cell of a grid.
SPANS = (20.0, 52.0)
USUAL_SPAN = 30.0
CELL = 8
#: For each cell: the log odds that a hand's middle is there, the offset of that middle in cells, the logarithm of the
#: span over the usual, and the direction in which the hand points.
ODDS, OFFSET, GROWTH, POINTING = 0, slice(1, 3), 3, slice(4, 6)
LAYERS = {
    "half": Layer("picture", 16, window=4, stride=2),
    "quarter": Layer("half", 32, stride=2),
    "quarter2": Layer("quarter", 32, plus="quarter"),
    "eighth": Layer("quarter2", 64, stride=2),
    "eighth2": Layer("eighth", 64, plus="eighth"),
    "sixteenth": Layer("eighth2", 80, stride=2),
    "sixteenth2": Layer("sixteenth", 80, plus="sixteenth"),
    "cells": Layer("sixteenth2", 64, window=1, enlarges=True, plus="eighth2"),
    "cells2": Layer("cells", 48),
    "spots": Layer("cells2", 6, window=1, is_output=True),
    # Only for learning, which goes faster when every part of a hand has something to say.
    "cover": Layer("cells2", 1, window=1, enlarges=True, is_output=True),
}

_COARSEST = 2 * CELL
_LEAST_SIDE = 64  # It learned from hands with room around them.
_LEAST_ODDS = -2.5
_CLEAR_DIRECTION = 0.85  # the length of the pointing vector, which is shorter where the network is in doubt


class Proposal(NamedTuple):
    """A square that may hold a hand, the log odds of that, and whether it is clear which way the hand points."""

    square: Square
    odds: float
    is_upright: bool


def propose(pixels: Array, zoom: float) -> list[Proposal]:
    """Where in (height, width, 3) bytes there may be a hand whose span, times `zoom`, is within `SPANS`."""
    size = np.array(pixels.shape[:2])
    rows, columns = (
        np.ceil(size * zoom / _COARSEST - 0.01).clip(_LEAST_SIDE // _COARSEST).astype(int) * _COARSEST
    ).tolist()
    corner = (complex(*size[::-1] - 1) - complex(columns, rows) / zoom) / 2
    picture = resampled(pixels, corner, 1 / zoom, (rows, columns), border_color(pixels))
    cells = _network().run(picture[None], ["spots"])["spots"][0]
    found = []
    for row, column in np.argwhere(_peaks(cells[..., ODDS])).tolist():
        own = cells[row, column].tolist()
        middle = corner + CELL * (complex(*own[OFFSET]) + complex(column + 0.5, row + 0.5)) / zoom
        pointing, span = complex(*own[POINTING]), USUAL_SPAN * math.exp(own[GROWTH]) / zoom
        found.append(
            Proposal(
                Square.about(middle, span, np.exp(1j * np.angle(pointing))), own[ODDS], abs(pointing) > _CLEAR_DIRECTION
            )
        )
    return found


def _peaks(odds: Array) -> Array:
    padded = np.pad(odds, 1, constant_values=_LEAST_ODDS)
    across = np.maximum(np.maximum(padded[:, :-2], padded[:, 2:]), padded[:, 1:-1])
    return (odds >= np.maximum(np.maximum(across[:-2], across[2:]), across[1:-1])) & (odds > _LEAST_ODDS)


@cache
def _network() -> Network:
    return Network.load("proposal_network", LAYERS)
