"""A bird, a fish, a starfish and a palm tree."""

from diskel.samples.sketch import LEFT, UP, Bone, FigureKind, Pose, Sketch, symmetric, toward, widened

# From the shoulder, along the leading edge and back.
_WING = [
    *(0.05j, 0.09 + 0.09j, 0.19 + 0.125j, 0.34 + 0.06j, 0.49 - 0.05j, 0.49 - 0.05j, 0.33 - 0.05j, 0.2 - 0.04j),
    *(0.1 - 0.085j, -0.09j),
]
_BIRD_TAIL = symmetric([0.025 + 0.02j, 0.04 - 0.06j, 0.085 - 0.16j, 0.08 - 0.175j, 0.025 - 0.2j])


def _draw_bird(sketch: Sketch, pose: Pose) -> None:
    girth, span, chord, fan = sketch.vary(0.15), sketch.vary(0.1), sketch.vary(0.15), sketch.vary(0.2)
    sketch.stroke([-0.15j, -0.06j, 0.04j, 0.11j], [0.03 * girth, 0.056 * girth, 0.064 * girth, 0.042 * girth])
    head = [Bone("neck", UP + pose["neck"], 0.09, [0.034, 0.04]), Bone("", 0, 0.085, [0.024, 0.011, 0.004])]
    sketch.limb("head", 0.11j, 0.04, head, fillet=0.008, stretch=sketch.vary(0.1))
    swing = toward(pose["tail"])
    sketch.loop([point * swing - 0.14j for point in widened(_BIRD_TAIL, fan)], fillet=0.008)
    sketch.joints["tail"], sketch.tips["tail"] = -0.14j, -0.14j - 0.2j * swing
    for number, side in (("1", -1), ("2", 1)):
        shoulder, swing = side * 0.015 + 0.035j, toward(side * pose[f"wing{number}"])
        wing = [shoulder + point * swing for point in widened(_WING, side * span, chord)]
        sketch.loop(wing, radius=0.004)
        sketch.joints[f"wing{number}"], sketch.tips[f"wing{number}"] = shoulder, wing[4]


BIRD = FigureKind(_draw_bird, {"neck": (-10, 10), "tail": (-8, 8), "wing1": (-14, 22), "wing2": (-14, 22)})

_FISH_BODY = [
    *(0.5 + 0.005j, 0.4 + 0.09j, 0.22 + 0.16j, -0.02 + 0.135j, -0.2 + 0.045j, -0.3 + 0.03j, -0.3 - 0.03j),
    *(-0.2 - 0.045j, -0.02 - 0.125j, 0.22 - 0.15j, 0.41 - 0.085j, 0.5 - 0.02j),
]
_DORSAL_FIN = [0.24 + 0.1j, 0.16 + 0.21j, 0.02 + 0.275j, 0.02 + 0.275j, 0.035 + 0.17j, -0.03 + 0.08j]
_ANAL_FIN = [0.01 - 0.08j, -0.05 - 0.15j, -0.14 - 0.175j, -0.14 - 0.175j, -0.12 - 0.1j, -0.13 - 0.04j]
_TAIL_FIN = [0.03 + 0.02j, -0.06 + 0.08j, -0.14 + 0.16j, -0.25 + 0.2j, -0.25 + 0.2j, -0.18 + 0.08j, -0.125 + 0.01j]


def _draw_fish(sketch: Sketch, pose: Pose) -> None:
    depth, lobes = sketch.vary(0.22), sketch.vary(0.18)
    sketch.loop(widened(_FISH_BODY, 1, depth))
    sketch.tips["head"] = 0.5 - 0.007j
    for name, guide in (("dorsal_fin", _DORSAL_FIN), ("anal_fin", _ANAL_FIN)):
        fin = widened(guide, sketch.vary(0.2), depth * sketch.vary(0.08))
        sketch.loop(fin, radius=0.004, fillet=0.01)
        sketch.tips[name] = fin[2]
    pelvic = [Bone("pelvic_fin", LEFT + pose["pelvic_fin"], 0.16, [0.036, 0.026, 0.005])]
    sketch.limb("pelvic_fin", 0.25 - 0.11j * depth, 0.025, pelvic, fillet=0.008)
    outline = widened(_TAIL_FIN, 1, lobes) + widened(_TAIL_FIN[::-1], 1, -lobes)
    tail = [point * toward(pose["tail"]) - 0.26 for point in outline]
    sketch.loop(tail, radius=0.004, fillet=0.01)
    sketch.joints["tail"], sketch.tips["tail1"], sketch.tips["tail2"] = -0.26, tail[3], tail[-4]


FISH = FigureKind(_draw_fish, {"tail": (-16, 16), "pelvic_fin": (35, 62)})

_RAYS = [f"arm{number}" for number in range(1, 6)]


def _draw_starfish(sketch: Sketch, pose: Pose) -> None:
    girth = sketch.vary(0.18)
    for number, name in enumerate(_RAYS):
        curl = pose[f"{name}_curl"]
        bones = [
            Bone(name, UP + 72 * number + pose[name], 0.22, [0.085, 0.066]),
            Bone(f"{name}_curl", curl, 0.14, [0.042]),
            Bone("", curl, 0.13, [0.016]),
        ]
        sketch.limb(name, 0, 0.09, bones, fillet=0.035, stretch=sketch.vary(0.1), girth=girth)


STARFISH = FigureKind(_draw_starfish, dict.fromkeys(_RAYS, (-8, 8)) | {f"{name}_curl": (-24, 24) for name in _RAYS})

# Heading from the crown, and the turn at each of two bends as the frond droops.
_FRONDS = [(200, 24), (163, 26), (124, 25), (84, -16), (48, -27), (10, -27), (-26, -20)]


def _draw_palm(sketch: Sketch, pose: Pose) -> None:
    spread, girth = sketch.vary(0.1), sketch.vary(0.15)
    trunk = [Bone("", -UP - pose["trunk"], 0.3, [0.026, 0.028]), Bone("trunk", pose["trunk"], 0.34, [0.033, 0.046])]
    sketch.limb("trunk", 0, 0.03, trunk, stretch=sketch.vary(0.14), girth=girth)
    for number, (heading, droop) in enumerate(_FRONDS, 1):
        name = f"frond{number}"
        bones = [
            Bone(name, heading + pose[name], 0.14, [0.014, 0.03]),
            Bone("", droop, 0.11, [0.033]),
            Bone("", droop, 0.12, [0.022, 0.005]),
        ]
        sketch.limb(name, 0, 0.012, bones, fillet=0.008, stretch=spread * sketch.vary(0.1), girth=girth)


PALM = FigureKind(_draw_palm, {"trunk": (-16, 16)} | {f"frond{number + 1}": (-6, 6) for number in range(len(_FRONDS))})
