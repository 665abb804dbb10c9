"""Photographs of figures before grounds, with the truth about their hands. Points in a picture are complex numbers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.hands.finding.crop_network import CROP_SIDE
from diskel.hands.finding.proposal_network import SPANS
from diskel.hands.finding.resampling import border_color
from diskel.hands.finding.squares import SPANS_ACROSS, enclosing
from diskel.hands.model.bones import JOINT_NAMES, MIDDLE_KNUCKLE
from tools.hand_scenes import figures, grounds, painting
from tools.hand_scenes.figures import Figure
from tools.hand_scenes.painting import TILE, Material

_FINE = 1.5  # painted pixels to one of the photo
_DARK, _FAINTEST_OUTLINE = 20.0, 0.26
# Most are larger than a hand. A proposal network that learns to tell hands from things of their size misses real ones.
_THING_SPANS = (40.0, 160.0)
_WHOLE = np.array([0.0, 0, 1])
_GREY = np.array([0.3, 0.59, 0.11])


@dataclass(frozen=True)
class Scene:
    """A photo, how much of each pixel is hand, and for each hand its joints and its place among the built-in shapes."""

    photo: Array
    cover: Floats
    joints: list[Array]
    shapes: list[int]

    @property
    def is_visible(self) -> bool:
        """Whether the outlines show. To call a hand one that nobody could see would teach a network to see things."""
        steps = [
            np.abs(np.log(np.divide(photo[2:][crossing] + _DARK, photo[:-2][crossing] + _DARK))).max(axis=1)
            for photo, cover in ((self.photo, self.cover), (self.photo.swapaxes(0, 1), self.cover.T))
            for crossing in [np.abs(cover[2:] - cover[:-2]) > 0.7]
        ]
        return not sum(map(len, steps)) or bool(np.concatenate(steps).mean() > _FAINTEST_OUTLINE)


class Studio:
    """Makes scenes from a stock of grounds and things, and a new hand each time."""

    def __init__(self, seed: int, stock: int = 300) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.textures = [grounds.texture(rng) for _ in range(stock // 4)]
        self.swells = [grounds.fractal_noise(rng, 1.5, finest=0.03) for _ in range(12)]
        self.grains = [grounds.fractal_noise(rng, rng.uniform(1, 2)) for _ in range(12)]
        self.grounds = [grounds.ground(rng, self.textures, self.swells) for _ in range(stock)]
        self.things = [(figures.head if each % 4 == 0 else figures.thing)(rng) for each in range(8 * stock)]
        self.noise = rng.normal(size=(2 * TILE, 2 * TILE, 3)).astype(np.float32)
        self.hands = self._hands()

    def crop(self, with_hand: bool) -> Scene:
        """What the crop network is shown: a hand about upright and in the middle, or something else."""
        rng, shot = self.rng, _Shot(self, CROP_SIDE)
        middle, span = (CROP_SIDE - 1) / 2 * (1 + 1j), CROP_SIDE / SPANS_ACROSS
        for _ in range(rng.choice((0, 0, 0, 1, 1, 2))):
            shot.add_thing(middle + self.point(0.6 * span), span * rng.uniform(0.7, 3))
        kind = rng.random()
        if with_hand:
            slack = rng.choice((0.5, 1, 1, 1.7))
            turn = rng.normal(0, 0.25 * slack) if kind < 0.95 else rng.uniform(0, 2 * np.pi)
            shot.add_hand(middle + self.point(0.06 * slack * span), span * np.exp(rng.normal(0, 0.11 * slack)), turn)
        elif kind < 0.6:
            shot.add_thing(middle + self.point(0.12 * span), span * np.exp(rng.normal(0.25, 0.35)))
        elif kind < 0.68:  # a forearm, or a finger or two
            growth, way = rng.uniform(1, 3), np.exp(2j * np.pi * rng.random())
            turn = np.angle(way * 1j) + rng.choice((0, 0, np.pi)) + rng.normal(0, 0.3)
            shot.add_hand(middle + way * span * (0.5 + growth * rng.uniform(0.25, 0.7)), span * growth, turn)
        if not with_hand and not shot.joints and rng.random() < 0.2:
            shot.make_symmetric()
        scene = shot.photographed(framed=rng.random() < 0.25)
        return self.crop(with_hand) if with_hand and not scene.is_visible else scene

    def room(
        self, side: int, hands: int, spans: tuple[float, float] = SPANS, things: tuple[float, float] = _THING_SPANS
    ) -> Scene:
        """What the proposal network is shown: at most so many hands, anywhere and at any turn, among other things."""
        rng, shot = self.rng, _Shot(self, side)
        for _ in range(rng.choice((0, 0, 1, 1, 2))):
            shot.add_thing(complex(*rng.uniform(0, side, 2)), rng.uniform(*things))
        taken: list[tuple[complex, float]] = []
        for _ in range(hands):
            span = np.exp(rng.uniform(*np.log(spans)))
            middle = complex(*rng.uniform(0.35 * span, side - 0.35 * span, 2))
            if all(abs(middle - other) > 0.5 * (span + size) for other, size in taken):
                taken.append((middle, span))
                shot.add_hand(middle, span, rng.normal(0, 0.5) if rng.random() < 0.25 else rng.uniform(0, 2 * np.pi))
        scene = shot.photographed(framed=rng.random() < 0.2)
        return scene if scene.is_visible else self.room(side, hands, spans, things)

    def point(self, deviation: float) -> complex:
        """A random point near zero."""
        return complex(*self.rng.normal(0, deviation, 2))

    def one_of(self, choices: list) -> Array:
        """Any one."""
        return choices[self.rng.integers(len(choices))]

    def window(self, field: Floats, side: int) -> Floats:
        """Any square of a field."""
        top, left = self.rng.integers(len(field) - side + 1, size=2)
        return field[top : top + side, left : left + side]

    def mapping(self, zoom: float) -> Floats:
        """A (2, 3) map from pixels to anywhere on a tile, at any turn."""
        way = zoom * np.exp(2j * np.pi * self.rng.random())
        return np.column_stack([[way.real, way.imag], [-way.imag, way.real], self.rng.uniform(8, 10, 2) * TILE])

    def _hands(self) -> Iterator[Figure]:
        while True:
            yield from figures.hands(self.rng, 256)


class _Shot:
    """One scene while it is painted."""

    def __init__(self, studio: Studio, side: int) -> None:
        self.studio, self.side, self.rng = studio, side, studio.rng
        rng, fine = self.rng, round(side * _FINE)
        self.is_plain = rng.random() < 0.18
        contrast = rng.uniform(0, 0.08) if self.is_plain else rng.uniform(0.5, 1.1)
        base = grounds.any_color(rng) * (rng.random() > 0.2)
        colors = rng.normal(1, 0.04, (3, 1)) * _saturated(rng.choice((0.05, 0.4, 1, 1)))
        mixing = np.column_stack([contrast * colors, max(1 - contrast, 0) * base])
        mapping = studio.mapping(np.exp(rng.uniform(-0.9, 0.75)))
        self.picture = painting.ground_square(studio.one_of(studio.grounds), mapping, mixing, fine)
        self.labels = np.zeros((fine, fine), np.float32)
        light = np.array([*rng.normal(0, rng.choice((0.15, 0.7, 1.5)), 2), -1])
        self.light = light / np.linalg.norm(light)
        self.joints: list[Array] = []
        self.shapes: list[int] = []

    def add_thing(self, middle: complex, span: float) -> None:
        rng, scale = self.rng, _FINE * span / 200
        turn = (
            rng.normal(0, 0.2) + np.pi / 2 * rng.choice((0, 0, 1, 2))
            if rng.random() < 0.6
            else rng.uniform(0, 2 * np.pi)
        )
        thing = self.studio.one_of(self.studio.things).moved(_about_z(turn), scale, _in_space(middle))
        self._paint(thing, scale, grounds.any_color(rng, 0.6), is_cloth=rng.random() < 0.35)

    def make_symmetric(self) -> None:
        """Nearly, as faces, beasts and things that people make are."""
        half = self.picture.shape[1] // 2
        self.picture[:, :half] += self.rng.uniform(0.7, 1) * (
            self.picture[:, : -half - 1 : -1] - self.picture[:, :half]
        )

    def add_hand(self, middle: complex, span: float, turn: float) -> None:
        """At no turn, it points up."""
        rng, hand = self.rng, next(self.studio.hands)
        joints = _in_picture(hand.balls[: len(JOINT_NAMES)])
        own_middle, own_span = enclosing(joints)
        turn -= np.angle((joints[MIDDLE_KNUCKLE] - joints[0] + self.studio.point(5)) * 1j)
        scale = _FINE * span / own_span
        shift = _in_space(middle - own_middle * np.exp(1j * turn) * scale / _FINE)
        hand = hand.moved(_about_z(turn), scale, shift)
        wrist, arm = _in_picture(hand.balls[0]), _in_picture(hand.balls[figures.FOREARM[-1]] - hand.balls[0])
        way, dress, is_gloved = arm / abs(arm) * np.exp(1j * rng.normal(0, 0.2)), rng.random(), rng.random() < 0.11
        reach = rng.uniform(-10, 35) if is_gloved or dress < 0.45 else rng.uniform(30, 200)
        cuff = np.array([way.real, way.imag, (wrist * way.conjugate()).real + reach * scale])
        is_foreshortened = abs(arm) < 130 * scale
        color = grounds.any_color(rng, 0) + 0.05 if is_gloved else grounds.skin_color(rng)
        if rng.random() < 0.35:  # about as bright as its ground, so that hue has to tell them apart
            color *= np.clip(1.5 * self.picture[::8, ::8].mean(), 0.25, 0.8) / color.mean()
        bare = replace(hand, marks=hand.marks[-8:]) if is_gloved else hand
        self._paint(bare, scale, color, label=1.0, cut=cuff if dress < 0.3 and not is_foreshortened else _WHOLE)
        if 0.3 < dress < 0.62 and not is_foreshortened:
            self._paint(figures.sleeve(rng, hand), scale, grounds.any_color(rng, 0.1), is_cloth=True, cut=-cuff)
        self.joints.append((_in_picture(hand.balls[: len(JOINT_NAMES)]) + 0.5 + 0.5j) / _FINE - 0.5 - 0.5j)
        self.shapes.append(hand.shape)

    def _paint(
        self,
        figure: Figure,
        scale: float,
        color: Floats,
        is_cloth: bool = False,
        label: float = 0.0,
        cut: Floats = _WHOLE,
    ) -> None:
        rng, studio = self.rng, self.studio
        ambient, gloss, hollows, shadows, redness, smoothing, mottle, drop, distance, tints, relief = rng.random(11)
        material = Material(
            color=color * rng.uniform(0.85, 1.35 - 0.3 * ambient),
            light=self.light,
            ambient=0.12 + 0.75 * ambient,
            gloss=0.25 * gloss**3,
            hollows=0.1 + 1.4 * hollows**1.5,
            shadows=0.8 * shadows,
            redness=1.3 * redness**1.5 - 0.1,
            tints=0.45 * tints**2.5 * (rng.normal(0, 1.1, (3, 1)) + rng.normal(0, (0.15, 0.4, 0.8), (3, 3))),
            harshness=max(rng.uniform(-0.8, 1.3), 0),
            relief=0.35 * relief**2,
            smoothing=max((3 + 4 * smoothing) * scale, 0.8),
            mottle=(0.4 if is_cloth else 0.13) * mottle * rng.normal(1, 0.4, 3),
            mapping=studio.mapping(rng.uniform(0.25, 0.8) / max(scale, 0.4)),
            drop=np.array([*-self.light[:2] * (8 + 50 * distance) * scale, max(1.1 * drop - 0.4, 0)]),
        )
        texture = studio.one_of(studio.textures if is_cloth else studio.grains)
        balls = figure.balls.astype(np.float32)
        painting.paint(self.picture, self.labels, label, balls, figure.capsules, figure.marks, cut, texture, material)

    def photographed(self, framed: bool) -> Scene:
        """Bent a little, blurred or sharpened, tinted and noisy. If `framed`, the photo's edge may run across it."""
        rng, studio, side = self.rng, self.studio, self.side
        bends = rng.uniform(0, 0.8) * np.array([studio.window(studio.one_of(studio.swells), side) for _ in "xy"])
        bends -= bends.mean(axis=(1, 2), keepdims=True)
        places = np.indices((side, side), np.float32)[::-1] + bends
        blur = rng.choice((0.35, 0.35, 0.6, 1.0)) * np.exp(1j * np.pi * (rng.random() + np.arange(4) / 2))
        weights = np.full(4, 0.25)
        if (kind := rng.random()) < 0.12:  # motion
            blur = np.linspace(-1, 1, 4) * studio.point(1.5)
        elif kind < 0.27:
            blur, weights = np.append(blur / abs(blur) * 1.5, 0), np.append(-weights / 2, 1.5)
        is_grey = rng.random() < 0.11
        saturation = 0 if is_grey else rng.uniform(0.65, 1.3)
        mixing = _saturated(saturation) * np.exp(rng.normal(0, (0.04, 0.02, 0.07))[:, None] * (not is_grey))
        exposure = (0.85 / (np.sort(self.picture[::6, ::6], axis=None)[-12] + 0.1)) ** 0.8 * np.exp(
            rng.normal(0.05, 0.17)
        )
        mixing = np.column_stack([mixing * exposure, np.full(3, rng.normal(0, 0.03))])
        gains = np.exp(rng.uniform(0, 0.2) * studio.window(studio.one_of(studio.swells), side))
        noise = studio.window(studio.noise, side)[..., [0, 0, 0] if is_grey or kind > 0.6 else [0, 1, 2]]
        photo, cover = painting.photographed(
            self.picture,
            self.labels,
            ((places + 0.5) * _FINE - 0.5).astype(np.float32),
            np.column_stack([blur.real, blur.imag, weights]),
            mixing,
            gains.astype(np.float32),
            rng.uniform(-0.4, 0.8),
            np.ascontiguousarray(noise * np.float32(5 * rng.random() ** 2)),
        )
        if framed:
            outside = np.ones((side, side), bool)
            (top, left), (bottom, right) = np.maximum(rng.integers(-8, 11, (2, 2)), 0)
            outside[top : side - bottom, left : side - right] = False
            color = border_color(photo) if rng.random() < 0.7 else 255 * grounds.any_color(rng).clip(0, 1)
            photo[outside], cover[outside] = color, 0
        joints, shapes = [], []
        for each, shape in zip(self.joints, self.shapes, strict=True):
            x, y = np.rint([each.real, each.imag]).astype(int).clip(0, side - 1)
            if cover[y, x].mean() > 0.5 or len(self.joints) == 1:  # Another's arm may hide it.
                joints.append(each - bends[0, y, x] - 1j * bends[1, y, x])
                shapes.append(shape)
        return Scene(photo, cover, joints, shapes)


def _saturated(share: float) -> Floats:
    """The matrix that takes colours this share of their way from grey."""
    return share * np.eye(3) + (1 - share) * _GREY


def _about_z(turn: float) -> Floats:
    return np.array([[np.cos(turn), -np.sin(turn), 0], [np.sin(turn), np.cos(turn), 0], [0, 0, 1]])


def _in_space(point: complex) -> Floats:
    """A point of the photo among the painted pixels."""
    return np.array([(point.real + 0.5) * _FINE - 0.5, (point.imag + 0.5) * _FINE - 0.5, 0])


def _in_picture(balls: Floats) -> Array:
    return balls[..., 0] + 1j * balls[..., 1]
