"""A fork, which should not move, and scissors, which move in one way."""

from diskel.samples.sketch import UP, Bone, FigureKind, Pose, Sketch, symmetric, toward, widened

_FORK_HEAD = symmetric(
    [0.098 + 0.02j, 0.098 + 0.02j, 0.104 - 0.05j, 0.08 - 0.115j, 0.028 - 0.16j, 0.018 - 0.23j, 0.018 - 0.26j]
)
_TINE_PLACES = (-0.083, -0.028, 0.028, 0.083)


def _draw_fork(sketch: Sketch, pose: Pose) -> None:
    breadth, tines, handle, grip = sketch.vary(0.08), sketch.vary(0.1), sketch.vary(0.1), sketch.vary(0.2)
    sketch.loop(widened(_FORK_HEAD, breadth))
    shaft = Bone("", -UP, 0.53, [0.018, 0.022, 0.03 * grip, 0.039 * grip, 0.043 * grip])
    sketch.limb("handle", -0.17j, 0.02, [shaft], fillet=0.005, stretch=handle)
    for number, place in enumerate(_TINE_PLACES, 1):
        name, outward = f"tine{number}", 1 if place < 0 else -1
        bones = [Bone("", UP, 0.045, [0.017]), Bone(name, outward * pose[name], 0.225, [0.0165, 0.015, 0.013, 0.008])]
        sketch.limb(name, place * breadth, 0.017, bones, fillet=0.004, stretch=tines, girth=breadth)


FORK = FigureKind(_draw_fork, dict.fromkeys(["tine1", "tine2", "tine3", "tine4"], (-1, 1)))

# One half of a pair of scissors, shut, with the pivot at 0.
_BLADE = [-0.006 + 0.54j, -0.006 + 0.54j, -0.03 + 0.44j, -0.056 + 0.22j, -0.05 + 0.02j, -0.01 - 0.06j, 0.03 - 0.02j]
_BLADE_EDGE = [0.02 + 0.1j, 0.006 + 0.35j]
_BOW = [0.03 - 0.02j, 0.11 - 0.01j, 0.165 - 0.1j, 0.15 - 0.21j, 0.06 - 0.23j, 0.015 - 0.14j]


def _draw_scissors(sketch: Sketch, pose: Pose) -> None:
    blade, breadth, bow, shank = sketch.vary(0.12), sketch.vary(0.15), sketch.vary(0.12), 0.21 * sketch.vary(0.15)
    sketch.joints["pivot"] = 0
    for number, side in (("1", 1), ("2", -1)):
        swing = toward(side * pose["pivot"] / 2)
        edge = [swing * point for point in widened(_BLADE + _BLADE_EDGE, side * breadth, blade)]
        sketch.loop(edge, radius=0.006, fillet=0.008)
        sketch.tips[f"blade{number}"] = edge[0] + 0.006j * swing
        ring = [swing * (point - shank * 1j) for point in widened(_BOW, side * bow, bow)]
        sketch.stroke([0, swing * complex(side * 0.022, -shank / 2), ring[0] * 1.06], [0.03, 0.022, 0.022], 0.008)
        sketch.loop(ring, radius=0.02, fillet=0.025, filled=False)
        far = (ring[3] + ring[4]) / 2
        sketch.tips[f"handle{number}"] = far + 0.02 * far / abs(far)


SCISSORS = FigureKind(_draw_scissors, {"pivot": (18, 65)})
