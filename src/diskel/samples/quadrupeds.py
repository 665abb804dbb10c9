"""Four-legged animals seen from the side, facing right."""

from diskel.samples.sketch import DOWN, LEFT, Bone, FigureKind, Pose, Sketch, toward, widened

_HORSE_BODY = [
    *(-0.335 + 0.02j, -0.3 + 0.125j, -0.19 + 0.145j, -0.04 + 0.108j, 0.08 + 0.118j, 0.15 + 0.145j, 0.26 + 0.06j),
    *(0.28 - 0.04j, 0.22 - 0.125j, 0.05 - 0.14j, -0.08 - 0.125j, -0.17 - 0.07j, -0.29 - 0.08j),
]
# Along the pastern, from its end.
_HOOF = [-0.012 - 0.014j, 0.012 - 0.025j, 0.012 - 0.025j, 0.036 + 0.02j, 0.036 + 0.02j, -0.012 + 0.015j]


def _add_hoof(sketch: Sketch, leg: str, pastern: complex) -> None:
    along = (sketch.tips[leg] - pastern) / abs(sketch.tips[leg] - pastern)
    sketch.loop([pastern + point * along for point in _HOOF], radius=0.002, fillet=0.003)
    sketch.tips[leg] = pastern + (0.032 + 0.01j) * along


def _draw_horse(sketch: Sketch, pose: Pose) -> None:
    length, depth, legs, girth = sketch.vary(0.07), sketch.vary(0.1), sketch.vary(0.08), sketch.vary(0.12)
    sketch.loop(widened(_HORSE_BODY, length, depth))

    neck = [Bone("neck", pose["neck"], 0.3, [0.09, 0.069, 0.047])]
    poll = sketch.limb("", 0.17 * length + 0.03j, 0.1, neck, stretch=sketch.vary(0.1), girth=depth)
    facing = pose["neck"] - pose["head"]
    sketch.limb("head", poll, 0.044, [Bone("head", facing, 0.175, [0.054, 0.038, 0.028, 0.027])], fillet=0.012)
    sketch.limb("", poll + toward(facing + 115, 0.03), 0.015, [Bone("", facing + 125, 0.05, [0.014, 0.004])], 0.006)

    tail = [Bone("tail", LEFT + pose["tail"], 0.09, [0.018, 0.024]), Bone("", 38, 0.27, [0.034, 0.036, 0.025, 0.008])]
    sketch.limb("tail", -0.3 * length + 0.085j * depth, 0.02, tail, 0.01, sketch.vary(0.15), sketch.vary(0.2))

    for number, offset in (("1", 0.015), ("2", -0.02)):
        foreleg = [
            Bone(f"shoulder{number}", DOWN + pose[f"shoulder{number}"], 0.225, [0.043, 0.028, 0.019, 0.023]),
            Bone(f"knee{number}", -pose[f"knee{number}"], 0.135, [0.014, 0.014, 0.02]),
            Bone("", 24, 0.04, [0.015, 0.014]),
        ]
        _add_hoof(
            sketch,
            f"foreleg{number}",
            sketch.limb(f"foreleg{number}", (0.185 + offset) * length - 0.06j, 0.052, foreleg, 0.012, legs, girth),
        )
        hindleg = [
            Bone(f"hip{number}", DOWN + 8 + pose[f"hip{number}"], 0.125, [0.078, 0.058]),
            Bone("", -36, 0.16, [0.04, 0.024, 0.027]),
            Bone(f"hock{number}", 26 + pose[f"hock{number}"], 0.165, [0.016, 0.014, 0.021]),
            Bone("", 24, 0.04, [0.015, 0.014]),
        ]
        _add_hoof(
            sketch,
            f"hindleg{number}",
            sketch.limb(f"hindleg{number}", (offset - 0.235) * length + 0.02j, 0.08, hindleg, 0.012, legs, girth),
        )


HORSE = FigureKind(
    _draw_horse,
    {"neck": (25, 62), "head": (80, 100), "tail": (-6, 18)}
    | {"shoulder1": (14, 38), "knee1": (0, 28), "shoulder2": (-20, -5), "knee2": (0, 10)}
    | {"hip1": (14, 30), "hock1": (0, 14), "hip2": (-16, -3), "hock2": (-3, 8)},
)

_CAT_BODY = [
    *(-0.3 + 0.02j, -0.26 + 0.105j, -0.12 + 0.12j, 0.03 + 0.085j, 0.17 + 0.105j, 0.26 + 0.05j, 0.26 - 0.05j),
    *(0.16 - 0.1j, 0.0 - 0.095j, -0.13 - 0.08j, -0.27 - 0.06j),
]
_CAT_HEAD = [-0.07 + 0.03j, -0.01 + 0.08j, 0.06 + 0.055j, 0.078 + 0.005j, 0.11 - 0.022j, 0.07 - 0.066j, -0.04 - 0.065j]


def _draw_cat(sketch: Sketch, pose: Pose) -> None:
    length, depth, legs, girth = sketch.vary(0.08), sketch.vary(0.14), sketch.vary(0.1), sketch.vary(0.12)
    sketch.loop(widened(_CAT_BODY, length, depth))

    skull = sketch.limb("", 0.19 * length + 0.015j, 0.075, [Bone("neck", pose["neck"], 0.15, [0.06, 0.052])])
    tilt = toward(pose["head"], sketch.vary(0.08))
    sketch.joints["head"] = skull
    sketch.tips["head"] = skull + (0.099 - 0.025j) * tilt
    sketch.loop([skull + point * tilt for point in _CAT_HEAD], fillet=0.012)
    for base, point in ((-0.018 + 0.045j, -0.022 + 0.115j), (0.025 + 0.04j, 0.047 + 0.108j)):
        sketch.stroke([skull + base * tilt, skull + point * tilt], [0.028, 0.005], fillet=0.005)

    tail = [
        Bone("tail", LEFT - pose["tail"], 0.13, [0.022, 0.021]),
        Bone("tail_middle", -pose["tail_middle"], 0.13, [0.021]),
        Bone("tail_end", -pose["tail_end"], 0.12, [0.017]),
    ]
    sketch.limb("tail", -0.26 * length + 0.06j * depth, 0.028, tail, 0.02, sketch.vary(0.12), girth)

    for number, offset in (("1", 0.015), ("2", -0.02)):
        foreleg = [
            Bone(f"shoulder{number}", DOWN + pose[f"shoulder{number}"], 0.17, [0.042, 0.03, 0.025]),
            Bone(f"knee{number}", -pose[f"knee{number}"], 0.095, [0.021, 0.02]),
            Bone("", 60, 0.035, [0.02]),
        ]
        sketch.limb(f"foreleg{number}", (0.18 + offset) * length - 0.03j, 0.052, foreleg, 0.012, legs, girth)
        hindleg = [
            Bone(f"hip{number}", DOWN + 10 + pose[f"hip{number}"], 0.11, [0.068, 0.05]),
            Bone("", -50, 0.115, [0.032, 0.021]),
            Bone(f"hock{number}", 42 + pose[f"hock{number}"], 0.105, [0.02, 0.019]),
            Bone("", 60, 0.035, [0.02]),
        ]
        sketch.limb(f"hindleg{number}", (offset - 0.205) * length + 0.01j, 0.072, hindleg, 0.012, legs, girth)


CAT = FigureKind(
    _draw_cat,
    {"neck": (10, 45), "head": (-15, 10), "tail": (5, 65), "tail_middle": (5, 40), "tail_end": (-40, 45)}
    | {"shoulder1": (14, 40), "knee1": (0, 18), "shoulder2": (-20, -6), "knee2": (0, 6)}
    | {"hip1": (18, 32), "hock1": (0, 12), "hip2": (-24, -6), "hock2": (-6, 8)},
)
