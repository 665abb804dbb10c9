"""Small convolutional networks, each a table of layers."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.hands.finding._convolution import LANES, convolved
from diskel.io import storage

_FOLDER = Path(__file__).parent
_KIND = "network"

# Sensor noise rules below about this level. Above it, a change of light or of skin tone only shifts the logarithm.
_DARK = 20.0
_MID_GREY = 100.0
_LOG_LEVELS = (2 * np.log((np.arange(256) + _DARK) / (_MID_GREY + _DARK))).astype(np.float32)
# Hue varies far less than brightness, so unless it is magnified a network hardly learns to use it.
_VIVID = (4 * np.eye(3) - 1).astype(np.float32)


class Layer(NamedTuple):
    """A convolution of the layer named `source`."""

    source: str
    channels: int
    window: int = 3
    stride: int = 1
    #: Whether each place gives two by two places.
    enlarges: bool = False
    #: An earlier layer that is added to it.
    plus: str | None = None
    #: Outputs keep their negative values.
    is_output: bool = False

    @property
    def padding(self) -> int:
        """The zeros before the first row and column."""
        return (self.window - self.stride + 1) // 2

    def applied(self, weights: Floats, earlier: Mapping[str, Floats]) -> Floats:
        """Its values, from those of the earlier layers."""
        source = earlier[self.source]
        if weights.shape[1] % LANES:  # Only outputs are so narrow, and they look at one place at a time.
            value = (source.reshape(-1, source.shape[-1]) @ weights[:-1] + weights[-1]).reshape(*source.shape[:3], -1)
        else:
            value = convolved(source, weights, self.window, self.stride, self.padding)
        if self.enlarges:
            count, height, width, _ = value.shape
            value = value.reshape(count, height, width, 2, -1).swapaxes(2, 3).reshape(count, 2 * height, 2 * width, -1)
        if self.plus:
            value += earlier[self.plus]
        return value if self.is_output else np.maximum(value, 0, out=value)


@dataclass(frozen=True, eq=False)
class Network:
    """Layers by name, the first of which reads ``"picture"``, and a matrix for each whose last row is its bias."""

    layers: Mapping[str, Layer]
    weights: Mapping[str, Floats]

    @classmethod
    def load(cls, name: str, layers: Mapping[str, Layer]) -> "Network":
        """One of those that tools/learn_hands.py learned."""
        arrays = storage.load(_FOLDER / f"{name}.diskel", _KIND).arrays
        return cls(layers, {each: arrays[each] * arrays[f"{each}_unit"] for each in layers})

    def save(self, name: str) -> None:
        """Replace one of those. A weight takes a byte, and each column has its own unit."""
        units = {each: np.abs(matrix).max(axis=0) / 127 for each, matrix in self.weights.items()}
        arrays = {each: np.rint(matrix / units[each]).astype(np.int8) for each, matrix in self.weights.items()}
        storage.save(_FOLDER / f"{name}.diskel", _KIND, {}, arrays | {f"{each}_unit": units[each] for each in units})

    def run(self, pictures: Array, wanted: Collection[str]) -> dict[str, Floats]:
        """The wanted layers and those that they need, for (n, height, width, 3) bytes. All have those four axes."""
        levels = _LOG_LEVELS.take(pictures)
        return self.extend({"picture": (levels.reshape(-1, 3) @ _VIVID).reshape(levels.shape)}, wanted)

    def extend(self, values: dict[str, Floats], wanted: Collection[str]) -> dict[str, Floats]:
        """Add more layers to what `run` gave."""
        for name in self.needed_for(wanted):
            if name not in values:
                values[name] = self.layers[name].applied(self.weights[name], values)
        return values

    def needed_for(self, wanted: Collection[str]) -> list[str]:
        """The layers that some layers are computed from, and those, in order."""
        needed: set[str | None] = {*wanted}
        for name, layer in reversed([*self.layers.items()]):
            if name in needed:
                needed |= {layer.source, layer.plus}
        return [name for name in self.layers if name in needed]
