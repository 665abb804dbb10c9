"""Learn the networks that find hands, from generated pictures alone.

    python -m tools.learn_hands proposal_network|crop_network

Each takes about a quarter of an hour on one core, and is written to src/diskel/hands/finding. Then run
tools.learn_hand_confidence and the benchmarks. The shipped weights took about as many steps, but in several runs
between which the scenes were refined, so a new run gives like weights and not the same.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.special import expit, softmax
from skimage.transform import downscale_local_mean
from tqdm import trange

from diskel.core.arrays import Array, Floats
from diskel.hands.finding import crop_network, proposal_network
from diskel.hands.finding.network import Network
from diskel.hands.finding.squares import enclosing, pointing
from tools.hand_scenes.figures import NO_SHAPE
from tools.hand_scenes.scenes import Scene, Studio
from tools.training import Trainer, untrained

RATE = 0.02
ROOM_SIDE = 96

_KEPT_SCENES = 3000
_SPOT_WIDTH = 0.7  # cells
_JOINT_WIDTH = 0.6  # places of a joint's map

#: Adds the gradients of one step to a trainer, and gives the errors.
AddBatch = Callable[[Trainer], Floats]


def batches(
    make: Callable[[], Scene], size: int, new: int, rng: np.random.Generator, turns: bool
) -> Iterator[list[Scene]]:
    """Batches that hold some new scenes and some recent ones, mirrored and, if `turns`, turned by right angles."""
    kept = [make() for _ in range(size)]
    while True:
        scenes = [make() for _ in range(new)]
        kept = [*kept[-_KEPT_SCENES:], *scenes]
        for each in rng.integers(len(kept), size=size - new):
            kept[each] = _mirrored(_transposed(kept[each]) if turns else kept[each])
            scenes.append(kept[each])
        yield scenes


def _mirrored(scene: Scene) -> Scene:
    joints = [len(scene.photo) - 1 - each.conjugate() for each in scene.joints]
    return replace(scene, photo=scene.photo[:, ::-1], cover=scene.cover[:, ::-1], joints=joints)


def _transposed(scene: Scene) -> Scene:
    joints = [1j * each.conjugate() for each in scene.joints]
    return replace(scene, photo=scene.photo.swapaxes(0, 1), cover=scene.cover.T, joints=joints)


def _places(count: int, side: int) -> Array:
    """The middles of count by count cells of a picture."""
    along = (np.arange(count) + 0.5) * side / count - 0.5
    return along + 1j * along[:, None]


def _photos(scenes: list[Scene]) -> Array:
    return np.stack([scene.photo for scene in scenes])


def proposal_batches(studio: Studio) -> AddBatch:
    """One step's worth of rooms."""
    rooms = batches(lambda: studio.room(ROOM_SIDE, studio.rng.integers(1, 6)), 4, 1, studio.rng, turns=True)
    cells = _places(ROOM_SIDE // proposal_network.CELL, ROOM_SIDE)

    def truth(scene: Scene) -> Floats:
        spots = np.zeros((*cells.shape, 6))
        for joints in scene.joints:
            (middle, span), way = enclosing(joints), pointing(joints)
            offset, growth = (middle - cells) / proposal_network.CELL, np.log(span / proposal_network.USUAL_SPAN)
            near = np.exp(-0.5 * abs(offset / _SPOT_WIDTH) ** 2)
            own = np.broadcast_arrays((1.3 * near).clip(0, 1), offset.real, offset.imag, growth, way.real, way.imag)
            spots = np.where((own[0] > spots[..., proposal_network.ODDS])[..., None], np.dstack(own), spots)
        return spots

    def teach(trainer: Trainer) -> Floats:
        errors = []
        for _ in range(8):
            scenes = next(rooms)
            values, wanted = trainer.network.run(_photos(scenes), ["spots", "cover"]), np.stack([*map(truth, scenes)])
            near = wanted[..., :1]
            slopes = np.tanh(2 * (values["spots"] - wanted)) * near * (0, 0.4, 0.4, 0.8, 0.6, 0.6)
            slopes[..., :1] = expit(values["spots"][..., :1]) - near
            covers = downscale_local_mean(np.stack([scene.cover for scene in scenes]), (1, 4, 4))[..., None]
            trainer.add(values, {"spots": slopes, "cover": 0.15 * (expit(values["cover"]) - covers)})
            errors.append(abs(slopes).sum(axis=(0, 1, 2)) / near.sum())
        return np.mean(errors, axis=0)

    return teach


def crop_batches(studio: Studio) -> AddBatch:
    """One step's worth of crops, with hands and without."""
    with_hands = batches(lambda: studio.crop(True), 4, 2, studio.rng, turns=False)
    without = batches(lambda: studio.crop(False), 16, 5, studio.rng, turns=True)

    def teach_hands(trainer: Trainer) -> list[float]:
        scenes = next(with_hands)
        values = trainer.network.run(_photos(scenes), ["odds", "shapes", "joints", "cover"])
        shapes = np.array([scene.shapes for scene in scenes])[:, None, None]
        is_shape = shapes == np.arange(values["shapes"].shape[-1])
        count = values["joints"].shape[1]
        gaps = _places(count, crop_network.CROP_SIDE)[..., None] - np.array([scene.joints for scene in scenes])[:, None]
        maps = softmax(
            -0.5 * (abs(gaps.astype(np.complex64)) * (count / crop_network.CROP_SIDE / _JOINT_WIDTH)) ** 2, axis=(1, 2)
        )
        slopes = {
            "odds": expit(values["odds"]) - 1,
            "shapes": 0.5 * (softmax(values["shapes"], axis=-1) - is_shape) * (shapes != NO_SHAPE),
            "joints": 0.1 * (softmax(values["joints"], axis=(1, 2)) - maps),
            "cover": 0.004 * (expit(values["cover"]) - np.stack([scene.cover for scene in scenes])[..., None]),
        }
        trainer.add(values, slopes)
        return [abs(slope).sum() / len(scenes) for slope in slopes.values()]

    def teach_others(trainer: Trainer) -> float:
        values = trainer.network.run(_photos(next(without)), ["odds"])
        # The easy ones would add next to nothing.
        hardest = values["odds"].ravel().argsort()[-5:]
        trainer.add(
            {name: each[hardest] for name, each in values.items()}, {"odds": 1.5 * expit(values["odds"][hardest])}
        )
        return expit(values["odds"]).mean()

    def teach(trainer: Trainer) -> Floats:
        others = np.mean([teach_others(trainer) for _ in range(3)])
        return np.array([others, *np.mean([teach_hands(trainer) for _ in range(10)], axis=0)])

    return teach


def learn(network: Network, add_batch: AddBatch, steps: int) -> None:
    """The rate rises briefly, holds, and then falls to nothing."""
    trainer, errors = Trainer(network), 0.0
    for step in (progress := trange(steps, mininterval=30)):
        errors += (add_batch(trainer) - errors) / min(step + 1, 100)
        trainer.step(RATE * np.interp(step, (-1, 40, 0.3 * steps, steps), (0, 1, 1, 0)))
        progress.set_postfix_str(np.array2string(errors, precision=3), refresh=False)


NETWORKS = {
    "proposal_network": (proposal_network.LAYERS, proposal_batches, 9000),
    "crop_network": (crop_network.LAYERS, crop_batches, 6000),
}

if __name__ == "__main__":
    table, batches_for, length = NETWORKS[sys.argv[1]]
    studio = Studio(seed=0, stock=800)
    learner = untrained(table, studio.rng)
    learn(learner, batches_for(studio), length)
    learner.save(sys.argv[1])
