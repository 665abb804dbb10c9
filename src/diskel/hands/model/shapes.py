"""The hand shapes of American Sign Language's digits and letters, as joint angles."""

from collections.abc import Collection, Iterable, Mapping
from types import MappingProxyType

from diskel.errors import InputError

Among = Iterable[str | int]

# Thumb to little finger; for each, the degrees of spread and of bend at its base, middle and end joints.
_ANGLES = {
    "0": ((17, 34, 25, 20), (-2, 42, 55, 35), (0, 42, 58, 35), (3, 40, 58, 35), (6, 35, 50, 35)),
    "1": ((16, 32, 50, 38), (0, 0, 3, 3), (0, 80, 100, 55), (0, 80, 100, 55), (0, 80, 100, 55)),
    "2": ((10, 23, 59, 13), (9, 0, 3, 3), (-8, 0, 3, 3), (2, 75, 95, 40), (6, 75, 90, 40)),
    "3": ((44, 6, 10, -8), (9, 0, 3, 3), (-7, 0, 3, 3), (2, 70, 95, 40), (6, 70, 90, 40)),
    "4": ((14, -10, 80, 24), (10, 0, 3, 3), (0, 0, 3, 3), (-11, 0, 3, 3), (-27, 0, 3, 3)),
    "5": ((44, 6, 10, -8), (14, 0, 3, 3), (0, 0, 3, 3), (-12, 0, 3, 3), (-29, 0, 3, 3)),
    "6": ((24, 48, 68, 49), (11, 0, 3, 3), (0, 0, 3, 3), (-12, 8, 3, 3), (8, 68, 68, 35)),
    "7": ((28, 51, 58, 45), (9, 0, 3, 3), (-2, 5, 3, 3), (4, 65, 72, 30), (-20, 5, 3, 3)),
    "8": ((29, 46, 50, 40), (8, 0, 3, 3), (0, 58, 70, 28), (-8, 8, 3, 3), (-22, 0, 3, 3)),
    "9": ((36, 37, 41, 36), (6, 48, 62, 38), (1, 5, 3, 3), (-9, 0, 3, 3), (-23, 0, 3, 3)),
    "a": ((28, 1, 23, 11), (0, 78, 105, 25), (0, 80, 105, 25), (0, 80, 105, 25), (2, 80, 100, 25)),
    "b": ((14, -10, 80, 9), (-3, 0, 3, 3), (0, 0, 3, 3), (3, 0, 3, 3), (5, 0, 3, 3)),
    "c": ((15, 48, 8, 4), (-2, 22, 45, 28), (0, 22, 48, 28), (3, 20, 46, 28), (6, 15, 40, 25)),
    "d": ((21, 41, 40, 32), (0, 0, 3, 3), (0, 52, 65, 35), (3, 52, 65, 35), (8, 50, 60, 35)),
    "e": ((18, -1, 80, 38), (-2, 15, 108, 70), (0, 18, 110, 70), (3, 15, 110, 70), (6, 10, 105, 70)),
    "g": ((26, 9, 35, 3), (0, 25, 5, 3), (0, 80, 100, 55), (0, 80, 100, 55), (0, 80, 100, 55)),
    "h": ((10, 23, 59, 13), (-4, 0, 3, 3), (1, 0, 3, 3), (2, 75, 95, 40), (6, 75, 90, 40)),
    "i": ((18, 31, 40, 43), (0, 80, 100, 55), (0, 80, 100, 55), (0, 80, 100, 55), (-12, 0, 3, 3)),
    "k": ((18, 1, 50, -18), (6, 0, 3, 3), (-5, 38, 5, 3), (2, 78, 98, 45), (6, 78, 92, 45)),
    "l": ((50, 6, 8, -10), (2, 0, 3, 3), (0, 78, 100, 30), (0, 78, 100, 30), (2, 78, 95, 30)),
    "m": ((6, 0, 72, 2), (-2, 45, 98, 30), (0, 45, 100, 30), (2, 45, 98, 30), (4, 90, 100, 50)),
    "r": ((10, 23, 59, 13), (-15, 14, 3, 3), (10, -8, 10, 10), (2, 75, 95, 40), (6, 75, 90, 40)),
    "s": ((21, 33, 50, 46), (0, 85, 105, 60), (0, 85, 105, 60), (0, 85, 105, 60), (2, 85, 105, 60)),
    "t": ((14, 10, 44, -13), (6, 50, 100, 40), (-2, 82, 105, 35), (0, 82, 105, 35), (2, 82, 100, 35)),
    "x": ((16, 32, 50, 38), (0, 10, 75, 60), (0, 80, 100, 55), (0, 80, 100, 55), (0, 80, 100, 55)),
    "y": ((46, 6, 12, -10), (0, 78, 100, 30), (0, 78, 100, 30), (0, 75, 100, 30), (-27, 0, 3, 3)),
}

# Other common ways to make a shape: with a looser fist, or as the letters f, p and q are made.
_OTHER_STYLES = {
    "1": ((22, 24, 42, 38), (3, 0, 3, 3), (0, 58, 105, 40), (0, 66, 105, 40), (0, 72, 100, 40)),
    "9": ((36, 37, 41, 36), (6, 48, 62, 38), (-1, 3, 3, 3), (2, 0, 3, 3), (4, 0, 3, 3)),
    "k": ((14, 35, 25, 0), (3, 5, 3, 3), (-2, 78, 8, 3), (2, 78, 98, 45), (6, 78, 92, 45)),
    "g": ((22, 42, 5, 0), (0, 45, 10, 5), (0, 80, 100, 55), (0, 80, 100, 55), (0, 80, 100, 55)),
}


def _flat(digits: Iterable[Iterable[int]]) -> tuple[float, ...]:
    return tuple(float(angle) for digit in digits for angle in digit)


#: The 20 angles of each built-in shape.
HAND_SHAPES: Mapping[str, tuple[float, ...]] = MappingProxyType({name: _flat(each) for name, each in _ANGLES.items()})
#: From the angles of some built-in shapes to those of their other style.
OTHER_STYLES = MappingProxyType({HAND_SHAPES[name]: _flat(each) for name, each in _OTHER_STYLES.items()})
#: Letters that are another sign's shape, held another way or moved.
ALIASES: Mapping[str, str] = MappingProxyType(
    {"o": "0", "z": "1", "v": "2", "w": "6", "f": "9", "q": "g", "u": "h", "j": "i", "p": "k"}
)


def own_name(name: str | int, known: Collection[str]) -> str | None:
    """The one of the `known` shapes that a name or an alias stands for, in either letter case, if there is one."""
    text = str(name)
    return next((each for each in (text, text.lower(), ALIASES.get(text.lower())) if each in known), None)


def resolve_name(name: str | int, known: Collection[str]) -> str:
    """As `own_name`, but an unknown name is an error."""
    shape = own_name(name, known)
    if shape is None:
        raise InputError(f"unknown hand shape {str(name)!r}; the shapes are {' '.join(known)}")
    return shape


def resolve_names(among: Among, known: Collection[str]) -> list[str]:
    """The shapes that some names stand for. A string may list digits or letters in order, as ``"0123"`` does."""
    if isinstance(among, str):
        among = [among] if own_name(among, known) or not _is_list_of_letters(among, known) else among
    names = [*among] if isinstance(among, Iterable) else [among]
    if not names:
        raise InputError("give at least one hand shape")
    return [resolve_name(name, known) for name in names]


def _is_list_of_letters(text: str, known: Collection[str]) -> bool:
    """Whether letters are all shapes, and in order. A word such as "peace" is an unknown name, not five shapes."""
    return all(own_name(letter, known) for letter in text) and [*text] == sorted(text)
