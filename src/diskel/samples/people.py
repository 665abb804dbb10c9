"""A person seen from the front, and an open hand."""

from diskel.samples.sketch import DOWN, UP, Bone, FigureKind, Pose, Sketch, symmetric, toward, widened

_TORSO = symmetric(
    [
        0.03 + 0.35j,
        0.095 + 0.325j,
        0.112 + 0.28j,
        0.097 + 0.21j,
        0.078 + 0.12j,
        0.088 + 0.04j,
        0.09 - 0.02j,
        0.02 - 0.03j,
    ]
)
_HEAD = symmetric([0.025 + 0.16j, 0.056 + 0.13j, 0.055 + 0.07j, 0.03 + 0.018j])


def _draw_person(sketch: Sketch, pose: Pose) -> None:
    breadth, trunk, girth = sketch.vary(0.14), sketch.vary(0.06), sketch.vary(0.14)
    arms, legs, head = sketch.vary(0.06), sketch.vary(0.07), sketch.vary(0.08)
    sketch.loop(widened(_TORSO, breadth, trunk))

    neck, nod = 0.34j * trunk, toward(pose["neck"], head)
    sketch.joints["neck"] = neck
    sketch.tips["head"] = neck + 0.16j * nod
    sketch.stroke([neck, neck + 0.05j * nod], [0.029, 0.027], fillet=0.015)
    sketch.loop([neck + point * nod for point in _HEAD], fillet=0.008)

    for number, side in (("1", -1), ("2", 1)):
        arm = [
            Bone(f"shoulder{number}", DOWN + side * pose[f"shoulder{number}"], 0.175, [0.035, 0.031, 0.025]),
            Bone(f"elbow{number}", side * pose[f"elbow{number}"], 0.145, [0.029, 0.022, 0.016]),
            Bone("", 0, 0.08, [0.025, 0.02, 0.011]),
        ]
        shoulder = complex(side * 0.092 * breadth, 0.292 * trunk)
        sketch.limb(f"arm{number}", shoulder, 0.036, arm, fillet=0.015, stretch=arms, girth=girth)
        leg = [
            Bone(f"hip{number}", DOWN + side * pose[f"hip{number}"], 0.235, [0.051, 0.043, 0.031]),
            Bone(f"knee{number}", -side * pose[f"knee{number}"], 0.225, [0.038, 0.026, 0.018]),
            Bone("", side * 48, 0.06, [0.023, 0.014]),
        ]
        sketch.limb(f"leg{number}", side * 0.044 * breadth, 0.048, leg, fillet=0.008, stretch=legs, girth=girth)


PERSON = FigureKind(
    _draw_person,
    {"neck": (-5, 5)}
    | dict.fromkeys(["shoulder1", "shoulder2"], (30, 135))
    | dict.fromkeys(["elbow1", "elbow2"], (-10, 25))
    | dict.fromkeys(["hip1", "hip2"], (8, 28))
    | dict.fromkeys(["knee1", "knee2"], (0, 14)),
)

_PALM = [
    *(-0.125 - 0.06j, -0.125 - 0.06j, -0.12 + 0.04j, -0.17 + 0.15j, -0.17 + 0.36j, -0.18 + 0.49j, -0.03 + 0.53j),
    *(0.11 + 0.5j, 0.215 + 0.43j, 0.205 + 0.3j, 0.19 + 0.15j, 0.125 + 0.04j, 0.13 - 0.06j, 0.13 - 0.06j),
]
# Knuckle, length and radius.
_FINGERS = {
    "index": (-0.125 + 0.46j, 0.39, 0.047),
    "middle": (-0.022 + 0.48j, 0.43, 0.048),
    "ring": (0.076 + 0.455j, 0.4, 0.045),
    "little": (0.162 + 0.405j, 0.315, 0.041),
}


def _draw_hand(sketch: Sketch, pose: Pose) -> None:
    breadth, reach, girth = sketch.vary(0.08), sketch.vary(0.08), sketch.vary(0.1)
    sketch.loop(widened(_PALM, breadth))
    for name, (knuckle, length, radius) in _FINGERS.items():
        root = complex(breadth * knuckle.real, knuckle.imag)
        profile = [radius * share for share in (0.92, 1, 0.86, 0.88, 0.76)]
        finger = Bone(name, UP - pose[name], length * sketch.vary(0.03), profile)
        sketch.limb(name, root, radius, [finger], fillet=0.012, stretch=reach, girth=girth)
    thumb = [
        Bone("thumb", UP - pose["thumb"], 0.2, [0.085, 0.058]),
        Bone("", -10, 0.125, [0.048, 0.051]),
        Bone("thumb_end", -pose["thumb_end"], 0.09, [0.046, 0.037]),
    ]
    sketch.limb("thumb", -0.06 * breadth + 0.14j, 0.085, thumb, fillet=0.05, stretch=reach, girth=girth)


HAND = FigureKind(
    _draw_hand,
    {
        "thumb": (-72, -46),
        "thumb_end": (-22, 5),
        "index": (-22, -9),
        "middle": (-4, 3),
        "ring": (9, 17),
        "little": (25, 42),
    },
)
