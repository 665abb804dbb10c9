"""Hands of every build and pose, and things that are not hands, as capsules with marks on them. Lengths are mm."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial.transform import Rotation

from diskel.core.arrays import Floats, Integers
from diskel.hands import ANGLE_LIMITS, HAND_SHAPES, joint_positions
from diskel.hands.model.bones import DIGIT_JOINTS
from diskel.hands.model.shapes import OTHER_STYLES
from diskel.hands.model.surface import ARM_BALLS, CAPSULES, IN_PALM, balls_around
from tools.hand_scenes.painting import ARM, LIMB, TRUNK

NO_SHAPE = -1

_STYLES = [(shape, angles) for shape, angles in enumerate(HAND_SHAPES.values())]
_STYLES += [(shape, OTHER_STYLES[angles]) for shape, angles in _STYLES if angles in OTHER_STYLES]
_BALLS = len(balls_around(np.zeros((21, 3))))
#: The balls of the forearm follow the hand's own: two at its middle, and the elbow.
FOREARM = [_BALLS, _BALLS + 1, _BALLS + 2]
_FOREARM_CAPSULES = [(*pair, ARM) for pair in [*zip(ARM_BALLS, FOREARM, strict=False), FOREARM[::2], FOREARM[1:]]]
_HAND_CAPSULES = np.vstack([np.column_stack([CAPSULES, np.where(IN_PALM, TRUNK, LIMB)]), _FOREARM_CAPSULES])
_ANYWHERE = 1e3
# The degrees by which signers turn these shapes from showing the palm.
_SIGNED_YAWS = {"0": -55, "c": -60, "g": -45, "x": -25}


@dataclass(frozen=True)
class Figure:
    """Balls, capsules and marks as `paint` takes them, and for a hand, its place among the built-in shapes."""

    balls: Floats
    capsules: Integers
    marks: Floats = field(default_factory=lambda: np.zeros((0, 11)))
    shape: int = NO_SHAPE

    def moved(self, rotation: Floats, scale: float = 1.0, shift: Floats | float = 0.0) -> "Figure":
        """Turned by a matrix, then scaled and shifted."""
        balls, marks = self.balls * scale, self.marks.copy()
        marks[:, :8] *= scale
        for points in (balls[:, :3], marks[:, :3], marks[:, 3:6]):
            points[:] = points @ rotation.T + shift
        return replace(self, balls=balls, marks=marks)


def hands(rng: np.random.Generator, count: int) -> list[Figure]:
    """Right and left hands with forearms, mostly showing the palm or the back."""
    shapes, angles = _poses(rng, count)
    joints = joint_positions(angles)
    bases = joints[:, DIGIT_JOINTS[:, :1]]
    lengths = rng.normal(1, 0.07, (count, 1, 1, 1)) + rng.normal(0, 0.035, (count, 5, 1, 1))
    joints[:, DIGIT_JOINTS] = bases + lengths * (joints[:, DIGIT_JOINTS] - bases) + rng.normal(0, 1, (count, 5, 4, 3))
    balls = balls_around(joints)
    balls[:, ARM_BALLS, 1] += 8
    balls[..., 3] *= rng.normal(1, 0.06, (count, 1)) + rng.normal(0, 0.04, (count, _BALLS))
    balls[:, DIGIT_JOINTS[:, 1:].ravel(), 3] *= rng.normal(1.03, 0.08, (count, 1))
    balls[:, DIGIT_JOINTS[0, 0], 3] *= rng.uniform(0.95, 1.25, count)
    balls[:, 21:, :3] += rng.normal(0, 1.2, (count, _BALLS - 21, 3))
    balls[..., [0, 2, 3]] *= np.exp(rng.normal(0.04, 0.13, (count, 1, 1)).clip(-0.32, 0.27))
    rotations = _views(rng, shapes)
    balls = np.concatenate([balls, _forearms(rng, balls, rotations)], axis=1)
    marks = _hand_marks(rng, balls)
    figures = []
    for each, own_marks, shape, rotation in zip(balls, marks, shapes, rotations, strict=True):
        hand = Figure(each, _HAND_CAPSULES, own_marks, shape).moved(rotation)
        nearness = rng.uniform(0, 1 / 350)  # perspective
        for points in (hand.balls, hand.marks[:, :3], hand.marks[:, 3:6]):
            growth = 1 / np.maximum(1 + nearness * points[:, 2:3], 0.6)
            points[:, :2] *= growth
            points[:, 3:] *= growth
        figures.append(hand)
    return figures


def _poses(rng: np.random.Generator, count: int) -> tuple[Integers, Floats]:
    """Built-in shapes as people vary them, and poses of no shape: digits from several, or all half closed."""
    all_shapes, styles = (np.array(each) for each in zip(*_STYLES, strict=True))
    shares = 1 / np.bincount(all_shapes)[all_shapes] ** 0.5
    styles, chosen, kind = (
        styles.reshape(-1, 5, 4),
        rng.choice(len(styles), count, p=shares / shares.sum()),
        rng.random(count),
    )
    angles = styles[chosen]
    mixed, relaxed = kind < 0.14, kind > 0.78
    angles[mixed, 0] = styles[rng.integers(len(styles), size=mixed.sum()), 0]
    angles[mixed & (kind < 0.04), 4] = styles[rng.integers(len(styles)), 4]
    angles[mixed & (kind > 0.08), 0] = HAND_SHAPES["l"][:4]
    closing = (rng.random((count, 1, 1)) ** 2.5 + rng.normal(0, 0.1, (count, 5, 1))).clip(0, 1)
    closing[:, 0] = rng.random((count, 1)) ** 2
    opened, closed = (np.reshape(HAND_SHAPES[name], (5, 4)) for name in "5s")
    angles[relaxed] = (opened + closing * (closed - opened))[relaxed]
    bent = (angles[:, 1:, 2] / 45).clip(0, 1)
    angles[:, 1:, 0] *= (
        1 + (1 - bent) * np.where(relaxed, rng.uniform(-1.1, 0.6, count), rng.normal(0, 0.3, count))[:, None]
    )
    angles[:, 1:, 0] += rng.normal(0, 2, (count, 4)) + rng.normal(0, 4, (count, 1))
    angles[:, 1:, 1] += rng.normal(0, 5, (count, 4)) + rng.normal(0, 9, (count, 1)) * (0.5 + bent / 2)
    angles[:, 1:, 2:] += ((rng.normal(0, 1, (count, 4)) + rng.normal(0, 1, (count, 1))) * (3 + 4 * bent))[..., None]
    angles[:, 1:, 1] -= bent * (mixed | relaxed)[:, None] * rng.uniform(-10, 35, (count, 1))
    angles[:, 0] += rng.normal(0, (7, 8, 11, 14), (count, 4))
    return np.where(mixed | relaxed, NO_SHAPE, all_shapes[chosen]), angles.reshape(count, -1).clip(*ANGLE_LIMITS.T)


def _views(rng: np.random.Generator, shapes: Integers) -> Floats:
    """Half are as they are signed, many show the back, and the rest are from any side."""
    count = len(shapes)
    kind, signed = rng.random(count), np.array([*(_SIGNED_YAWS.get(name, 0) for name in HAND_SHAPES), 0])[shapes]
    yaw = rng.normal(0, 22, count) + np.select([kind < 0.5, kind < 0.8], [signed, 180], rng.uniform(0, 360, count))
    # From behind, as over a desk, the knuckles are often nearer than the wrist.
    pitch = rng.normal(0, rng.choice((12, 22, 40), count)) + (kind > 0.5) * rng.uniform(-10, 50, count)
    rotations = Rotation.from_euler("yx", np.column_stack([yaw, pitch]), degrees=True).as_matrix()
    rotations[:, 0] *= rng.choice((-1, 1), (count, 1))
    return rotations


def _forearms(rng: np.random.Generator, balls: Floats, rotations: Floats) -> Floats:
    """The wrist bends, and more often than not so that the arm stays across the view."""
    way = rng.normal(0, (0.25, 0, 0.3), (len(balls), 3)) + np.array([0, 1, 0])
    way -= rng.uniform(0, 0.9, (len(balls), 1)) * rotations[:, 2] * rotations[:, 2, 1:2]
    way /= np.linalg.norm(way, axis=1, keepdims=True)
    arm = balls[:, [*ARM_BALLS, 0]]
    arm[..., :3] += way[:, None] * np.array([130, 130, 260])[:, None]
    arm[..., 3] *= rng.uniform(1.15, 1.6, (len(balls), 1)) * (1, 1, 1.6)
    return arm


def _hand_marks(rng: np.random.Generator, balls: Floats) -> Floats:
    """Creases, nails, knuckles, lines of the palm and tendons, each more or less plain."""
    count = len(balls)

    def strokes(starts: Floats, ends: Floats, radius: float, reach: float, strength: tuple[float, float]) -> Floats:
        change = rng.uniform(*strength, (count, 1, 1)) * rng.uniform(0.3, 1.4, (*starts.shape[:2], 1))
        change = change * (np.array([0.75, 1.1, 1.1]) + rng.normal(0, 0.3, (count, 1, 3)))
        return np.concatenate([starts, ends, np.broadcast_to((radius, reach), (*starts.shape[:2], 2)), change], axis=2)

    digits = balls[:, DIGIT_JOINTS]
    centers, radii = digits[..., :3], digits[..., 3:]
    along = np.gradient(centers, axis=2)
    along /= np.linalg.norm(along, axis=3, keepdims=True)
    sideways = np.array([(0.4, 0.3, 0.85), *4 * [(1, 0, 0)]])[:, None]
    back = np.cross(along, sideways) * radii
    lines = centers.copy()
    lines[:, :, 0] += 0.45 * (centers[:, :, 1] - centers[:, :, 0])
    palm_side, back_side = (lines - 0.8 * back)[:, :, :3], (centers + 0.8 * back)[:, :, :3]
    half = (0.7 * sideways * radii)[:, :, :3]
    nails = centers[:, :, 3] + 0.8 * back[:, :, 3]
    palm_lines = np.array([(-38, -62, -14), (34, -64, -12), (14, -58, -14), (-22, 2, -17)])
    palm_ends = np.array([(12, -78, -12), (-22, -45, -15), (0, -15, -18), (22, 2, -17)])
    palm_lines, palm_ends = (each + rng.normal(0, 3, (count, 4, 3)) for each in (palm_lines, palm_ends))
    blotches = balls[:, rng.integers(_BALLS, size=8), :3] + rng.normal(0, 8, (count, 8, 3))
    wrinkles = rng.normal((5, -42, -15), (16, 18, 1), (count, 10, 3))
    flat = count, -1, 3
    kinds = [
        strokes((palm_side - half).reshape(flat), (palm_side + half).reshape(flat), 0.7, 5, (-0.55, 0)),
        strokes((back_side - half / 2).reshape(flat), (back_side + half / 2).reshape(flat), 3, 5, (-0.25, 0.12)),
        strokes(nails - 5 * along[:, :, 3], nails + 2 * along[:, :, 3], 4.2, 5, (-0.2, 0.4)),
        strokes(palm_lines, palm_ends, 0.8, 8, (-0.6, 0)),
        strokes(wrinkles, wrinkles + rng.normal(0, (12, 14, 1), wrinkles.shape), 0.4, 9, (-0.5, 0.1)),
        strokes(back_side[:, 1:, 0], back_side[:, 1:, 0] * (0.4, 0.3, 1.5), 2, 7, (-0.1, 0.12)),
        strokes(blotches[:, :4], blotches[:, :4] + 6, 14, 40, (-0.3, 0.3)),
        strokes(blotches[:, 4:], blotches[:, 4:] - 6, 7, 40, (-0.2, 0.2)),
    ]
    return np.concatenate(kinds, axis=1)


def sleeve(rng: np.random.Generator, hand: Figure) -> Figure:
    """Cloth around a hand's forearm, which is yet to be cut at the cuff."""
    balls = hand.balls[[*ARM_BALLS, *FOREARM]] * (1, 1, 1, rng.uniform(1.1, 1.7))
    return Figure(balls, np.array([(0, 2, ARM), (1, 3, ARM), (2, 4, ARM), (3, 4, ARM)]))


def head(rng: np.random.Generator) -> Figure:
    """A face with ears, a neck, hair and perhaps glasses, about 200 mm tall."""
    wide, eyes, mouth = rng.uniform(62, 78), rng.uniform(27, 35), rng.uniform(16, 28)
    balls = [(0, -25, 0, wide), (0, 45, -15, rng.uniform(38, 56)), (0, 50, 25, 45), (0, 170, 30, 52)]
    balls += [(0, -12, 3 - wide, 6), (0, 22, -wide - 6, 12), (-wide, -5, 5, 12), (4 - wide, 18, 5, 8)]
    balls += [(wide, -5, 5, 12), (wide - 4, 18, 5, 8)]
    capsules = [(0, 1, TRUNK), (2, 3, TRUNK), (4, 5, LIMB), (6, 7, LIMB), (8, 9, LIMB)]
    hair, lips, front = -rng.uniform(0.2, 2.5) * np.array([1, 1.1, 1.2]), -rng.uniform(0.1, 0.6), 8 - wide

    def stroke(start: tuple[float, float], end: tuple[float, float], radius: float, change: Floats) -> list[float]:
        return [*start, front, *end, front, radius, _ANYWHERE, *np.broadcast_to(change, 3)]

    marks = [stroke((-mouth, 54), (mouth, 54), 6, lips * np.array([0.4, 1, 1]))]
    marks += [stroke((-mouth, 54), (mouth, 54), rng.uniform(1, 4), rng.uniform(-1.2, 0.9))]
    marks += [stroke((-45, -92), (45, -92), rng.uniform(15, 42), hair), stroke((-9, 31), (9, 31), 2.5, -0.5)]
    marks += [stroke((-25, 82), (25, 82), 22, hair * (rng.random() < 0.2))]
    long, glasses = rng.uniform(-40, 110), -1.5 * (rng.random() < 0.25)
    for side in (-1, 1):
        inner, outer = side * (eyes - 11), side * (eyes + 12)
        marks += [stroke((inner, -12), (outer, -12), 12, -rng.uniform(0, 0.4))]
        marks += [stroke((inner, -11), (outer, -11), 3.5, rng.uniform(-0.6, 0.5))]
        marks += [stroke((side * eyes, -12), (side * eyes, -11), 5.5, -1.6)]
        marks += [stroke((inner, -29), (outer + 5 * side, -30), 3, hair / 1.5)]
        marks += [stroke((side * (wide - 5), -75), (side * (wide + 8), long), 18, hair)]
        marks += [stroke((18 * side, 28), (side * (mouth + 9), 55), 2, -rng.uniform(0, 0.3))]
        marks += [stroke((0, y), (side * 58, y), 1.5, glasses) for y in (-24, 5)]
    turn = Rotation.from_euler("yx", rng.normal(0, (28, 10)), degrees=True).as_matrix()
    return Figure(np.array(balls, float), np.array(capsules), np.array(marks)).moved(turn)


def thing(rng: np.random.Generator) -> Figure:
    """A fruit, a bent arm, a beast or a tangle, about 200 mm across, with some spots and streaks."""
    balls: list[tuple[float, ...]] = []
    capsules: list[tuple[int, int, int]] = []

    def chain(kind: int, *links: tuple[float, ...]) -> None:
        capsules.extend((len(balls) + link, len(balls) + link + 1, kind) for link in range(len(links) - 1))
        balls.extend(links)

    kind, size = rng.random(), rng.uniform
    if kind < 0.22:
        chain(TRUNK, (size(-20, 20), size(-60, 0), 0, size(25, 85)), (size(-20, 20), size(0, 50), 0, size(50, 90)))
        chain(LIMB, (0, -60, 0, size(2, 12)), (size(-40, 40), size(-130, -60), 0, size(2, 8)))
        if rng.random() < 0.4:
            chain(LIMB, (50, -45, 0, 9), (105, -35, 0, 9), (105, 25, 0, 9), (50, 50, 0, 9))
    elif kind < 0.34:
        ends = [(*rng.normal(0, 250, 2), 0, size(25, 55)) for _ in range(2)]
        chain(TRUNK, ends[0], (0, 0, 0, size(35, 55)), ends[1])
    elif kind < 0.5:  # a spindle, a bottle or a bunch
        for _ in range(rng.integers(1, 4)):
            x = rng.normal(0, 14)
            chain(
                rng.choice((TRUNK, LIMB)),
                *[(x + rng.normal(0, 8), y, 0, size(4, 40)) for y in (-85, -35, 25, size(70, 250))],
            )
    elif kind < 0.75:
        long, girth, leg = size(35, 70), size(22, 40), size(5, 12)
        chain(
            TRUNK,
            (-long, 0, 0, girth),
            (long, 0, 0, girth * size(0.8, 1.2)),
            (long + 25, -size(20, 70), 0, size(14, 26)),
        )
        x, y, _, radius = balls[-1]
        chain(TRUNK, balls[-1], (x + size(10, 40), y + size(0, 25), 0, radius * 0.6))
        chain(LIMB, (-long - girth, -10, 0, 5), (-long - girth - size(5, 40), size(-50, 60), 0, 4))
        for z in (-0.6 * girth, 0.6 * girth):
            chain(LIMB, (x, y - radius / 2, z / 2, 7), (x - size(0, 15), y - radius - size(5, 22), z, 3))
            for hip in (-long, long):
                foot = (hip + size(-25, 25), size(70, 105), z, leg * 0.8)
                chain(LIMB, (hip, 10, z, 1.8 * leg), (hip + size(-15, 15), 55, z, leg), foot)
    else:
        for _ in range(rng.integers(1, 4)):
            chain(TRUNK, *[(*rng.normal(0, 35, 3), size(15, 55)) for _ in range(2)])
        for _ in range(rng.integers(0, 8)):
            steps, radius = rng.normal(0, 35, (3, 3)).cumsum(axis=0) + rng.normal(0, 20, 3), size(3, 18)
            chain(LIMB, *[(*step, radius * size(0.6, 1.2)) for step in steps])
    count = rng.choice((0, 3, 8, 16, 30))
    starts = rng.normal(0, 45, (count, 3))
    ends = starts + rng.normal(0, 1, (count, 3)) * rng.choice((3, 30), (count, 1)) * (size(0.2, 1), 1, 1)
    changes = rng.normal(-0.2, 0.5, (count, 1)) * rng.normal(1, 0.3, (count, 3))
    marks = np.column_stack([starts, ends, rng.choice((1, 3, 8, 22), count), np.full(count, _ANYWHERE), changes])
    turn = Rotation.from_euler("yx", rng.normal(0, (55, 15)), degrees=True).as_matrix()
    return Figure(np.array(balls, float), np.array(capsules), marks).moved(turn)
