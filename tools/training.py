"""Gradient descent for a `Network`, in NumPy."""

from collections.abc import Mapping

import numpy as np

from diskel.core.arrays import Floats
from diskel.core.compiled import kernel
from diskel.hands.finding.network import Layer, Network

_MOMENTUM = 0.9
_DECAY = 0.03
# Steps of this quintic take every singular value of a matrix to about 1. They are from Jordan et al., Muon (2024).
_QUINTIC, _QUINTIC_STEPS = (3.4445, -4.7750, 2.0315), 4


def untrained(layers: Mapping[str, Layer], rng: np.random.Generator) -> Network:
    """Random weights that keep the size of the values from layer to layer."""
    weights = {}
    for name, layer in layers.items():
        inputs = layer.window**2 * (layers[layer.source].channels if layer.source in layers else 3)
        gain = 0.1 if layer.is_output else 0.5 if layer.plus else 1.4
        matrix = rng.normal(0, gain / np.sqrt(inputs), (inputs, layer.channels * (4 if layer.enlarges else 1)))
        weights[name] = np.pad(matrix, ((0, 1), (0, 0))).astype(np.float32)
    return Network(layers, weights)


class Trainer:
    """Sums the gradients of some batches, and then takes a step of equal length along each of their directions."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._gradients = {name: np.zeros_like(each) for name, each in network.weights.items()}
        self._velocities = {name: np.zeros_like(each) for name, each in network.weights.items()}

    def add(self, values: Mapping[str, Floats], slopes: Mapping[str, Floats]) -> None:
        """Pass the slopes of a loss at some outputs back through the values that `Network.run` gave."""
        pending = {name: slope.astype(np.float32) for name, slope in slopes.items()}
        for name in reversed(self.network.needed_for(slopes)):
            layer, weights, slope = self.network.layers[name], self.network.weights[name], pending.pop(name)
            if not layer.is_output:
                slope *= values[name] > 0
            if layer.plus:
                pending[layer.plus] = pending.get(layer.plus, 0) + slope
            if layer.enlarges:
                count, height, width, _ = slope.shape
                slope = slope.reshape(count, height // 2, 2, width // 2, -1).swapaxes(2, 3)
            slope, source = slope.reshape(-1, weights.shape[1]), values[layer.source]
            patches = _windows(source, layer.window, layer.stride, layer.padding)
            self._gradients[name] += patches.reshape(-1, len(weights)).T @ slope
            if layer.source != "picture":
                if layer.source not in pending:
                    pending[layer.source] = np.zeros_like(source)
                spread = (slope @ weights[:-1].T).reshape(*patches.shape[:3], -1)
                _add_windows(pending[layer.source], spread, layer.window, layer.stride, layer.padding)

    def step(self, rate: float) -> None:
        """Move the weights, and start the next sum."""
        for name, weights in self.network.weights.items():
            gradient, velocity = self._gradients[name], self._velocities[name]
            velocity *= _MOMENTUM
            velocity += gradient
            weights *= 1 - rate * _DECAY
            weights -= rate * _orthogonal(gradient + _MOMENTUM * velocity)
            gradient[:] = 0


def _orthogonal(matrix: Floats) -> Floats:
    if len(matrix) < matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (np.linalg.norm(matrix) + 1e-12)
    for _ in range(_QUINTIC_STEPS):
        gram = matrix.T @ matrix
        matrix = _QUINTIC[0] * matrix + matrix @ (_QUINTIC[1] * gram + _QUINTIC[2] * gram @ gram)
    return matrix


@kernel
def _windows(values: Floats, window: int, stride: int, padding: int) -> Floats:
    """For every `stride`-th place of (n, height, width, channels) values, those in a square about it, then a one."""
    count, height, width, channels = values.shape
    rows, columns, run = (height + stride - 1) // stride, (width + stride - 1) // stride, window * channels
    patches = np.empty((count, rows, columns, window * run + 1), np.float32)
    source, target, end = values.ravel(), patches.ravel(), 0
    for line in range(count * rows):
        for column in range(columns):
            left = column * stride - padding
            for down in range(window):
                y = line % rows * stride - padding + down
                start = ((line // rows * height + y) * width + left) * channels
                first, last = max(-left, 0) * channels, min(width - left, window) * channels
                if not 0 <= y < height:
                    last = first
                if last - first < run:
                    for place in range(run):
                        target[np.uint64(end + place)] = 0
                for place in range(first, last):
                    target[np.uint64(end + place)] = source[np.uint64(start + place)]
                end += run
            target[end] = 1
            end += 1
    return patches


@kernel
def _add_windows(values: Floats, patches: Floats, window: int, stride: int, padding: int) -> None:
    """The transpose of `_windows`."""
    count, height, width, channels = values.shape
    rows, columns = patches.shape[1:3]
    target, source, end = values.ravel(), patches.ravel(), 0
    for line in range(count * rows):
        for column in range(columns):
            left = column * stride - padding
            for down in range(window):
                y = line % rows * stride - padding + down
                start = ((line // rows * height + y) * width + left) * channels
                if 0 <= y < height:
                    for place in range(max(-left, 0) * channels, min(width - left, window) * channels):
                        target[np.uint64(start + place)] += source[np.uint64(end + place)]
                end += window * channels
