"""Colours, textures and busy grounds."""

import numpy as np
from scipy import fft, ndimage

from diskel.core.arrays import Floats
from diskel.hands import SKIN_TONES
from tools.hand_scenes.painting import TILE, lay_patch

_TONES = np.array(SKIN_TONES) / 255


def skin_color(rng: np.random.Generator) -> Floats:
    """Any tone, from ashen to ruddy, in a tinted light."""
    place = rng.uniform(0, len(_TONES) - 1)
    tone = _TONES[int(place)] + place % 1 * (_TONES[int(place) + 1] - _TONES[int(place)])
    color = tone[0] ** rng.uniform(0.4, 1) * (tone / tone[0]) ** rng.uniform(0.7, 1.4)
    return color * np.exp(rng.uniform((0, -0.15, -0.2), (0, 0, 0.2)))


def any_color(rng: np.random.Generator, skin_share: float = 0.2) -> Floats:
    """Mostly dull, as rooms are, and often like skin or wood."""
    if rng.random() < skin_share:
        color = skin_color(rng)
        return color[0] * (color / color[0]) ** rng.choice((1, 1, 1, 1.5, 2.5))
    hue = rng.random(3) * rng.choice((0.1, 0.3, 0.8, 2.0))
    return rng.uniform(0.01, 1) ** 0.8 * np.exp(hue.min() - hue)


def fractal_noise(rng: np.random.Generator, slope: float, stretch: float = 1.0, finest: float = 1.0) -> Floats:
    """A repeating field of unit variance, whose amplitude falls with frequency to the power of `slope`."""
    frequency = np.hypot(fft.fftfreq(TILE)[:, None], stretch * fft.rfftfreq(TILE))
    amplitude = np.exp(-((frequency / finest) ** 2)) / (frequency + 2 / TILE) ** slope
    field = fft.irfft2(amplitude * np.exp(2j * np.pi * rng.random(amplitude.shape)))
    return ((field - field.mean()) / field.std()).astype(np.float32)


def texture(rng: np.random.Generator) -> Floats:
    """Grain, fur, folds, spots, pebbles, stripes or checks, straight or swirled, of about unit variance."""
    grain = fractal_noise(rng, rng.uniform(0.7, 2), rng.choice((1, 1, 3, 8)))
    swell = fractal_noise(rng, 1.5, rng.choice((1, 2, 5)), rng.uniform(0.02, 0.12))
    y, x = places = np.indices((TILE, TILE))
    phases = places * 2 * np.pi / TILE * rng.integers(6, 40) + rng.uniform(0, 1) * swell
    stripes, others = np.tanh(rng.uniform(1, 5) * (np.sin(phases) + rng.uniform(-0.8, 0.8)))
    seeds = rng.random((TILE, TILE)) > rng.uniform(0.002, 0.01)
    away, nearest = ndimage.distance_transform_edt(seeds, (1, rng.uniform(1, 3)), return_indices=True)
    pebbles = rng.normal(1, 0.6, seeds.shape)[*nearest] - (away / away.mean()) ** 2 / 2
    folds = np.gradient(np.sqrt(abs(swell) + 0.05), axis=0)
    kinds = [grain, grain, swell, 1.5 - 2 * np.exp(-3 * abs(swell)), np.tanh(5 * swell - 3), stripes, stripes + others]
    kinds += [pebbles, folds / folds.std(), folds / folds.std()]
    field = kinds[rng.integers(len(kinds))] + rng.uniform(0, 0.5) * grain
    down, across = (rng.choice((0, 0, 5, 12)) * fractal_noise(rng, 2, finest=0.02)).astype(int) * np.array(
        [[[1]], [[-1]]]
    )
    field = field[(y + down) % TILE, (x + across.T) % TILE]
    return (field - field.mean()).astype(np.float32)


def ground(rng: np.random.Generator, textures: list[Floats], swells: list[Floats]) -> Floats:
    """Overlapping patches, rings, bars and rows of them, whose sizes are spread as in photographs."""
    picture = np.zeros((TILE, TILE, 3), np.float32)
    palette = [any_color(rng, skin_share) for skin_share in [rng.choice((0.1, 0.1, 0.3, 0.8))] * rng.integers(2, 12)]
    bends = rng.choice((0, 0, 1.5, 3, 5)) * np.array([swells[each] for each in rng.integers(len(swells), size=2)])
    upright, roughness = rng.uniform(0, np.pi), rng.choice((0.04, 0.12, 0.25, 0.4))
    radii = [
        2 * TILE,
        *1 / np.sort(rng.uniform(1 / 110, 1 / 6, rng.choice((0, 10, 30, 80, 200, 200, 500))) ** 1.15 * 1.4),
    ]
    for radius in radii:
        turn = upright + np.pi / 2 * rng.integers(2) if rng.random() < 0.5 else rng.uniform(0, np.pi)
        stretch = 1 if radius > TILE else rng.choice((1, 1.3, 2, 4))
        frame = np.array([*rng.uniform(0, TILE, 2), turn, radius * stretch, radius / stretch, 1, rng.uniform(0.4, 1.5)])
        frame[5] = rng.choice((1, 1, 2, 6))
        changes = rng.normal(0, (roughness, 0.2, 0.25))[:, None] * rng.normal(1, 0.25, (3, 3))
        colors = np.vstack([palette[rng.integers(len(palette))] * rng.uniform(0.7, 1.2), changes])
        power, hollow = rng.choice((1.0, 2.0, 2.0, 8.0, 8.0)), 0.8 if rng.random() < 0.1 and radius < TILE else -1.0
        grain, step = textures[rng.integers(len(textures))], np.exp(1j * turn) * 1j * frame[4] * rng.uniform(2, 3.5)
        for _ in range(rng.integers(2, 7) if rng.random() < 0.12 else 1):
            lay_patch(picture, frame, power, hollow, bends.astype(np.float32), colors, grain)
            frame[:3] += step.real, step.imag, rng.normal(0, 0.05)
    return picture.clip(0, 1.1)
