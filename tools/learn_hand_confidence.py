"""Learn the weights of hands/confidence.py from generated rooms alone: python -m tools.learn_hand_confidence

Run it after any change to the networks or the fit, and copy the line that it prints.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression
from tqdm import trange

from diskel.core.arrays import as_complex
from diskel.hands import HAND_SHAPES
from diskel.hands.detection import Detector
from diskel.hands.estimates import estimate_from
from diskel.hands.finding.scanning import find_sightings
from diskel.hands.finding.squares import enclosing
from diskel.hands.fitting.poses import PoseTable
from diskel.hands.fitting.searches import HarmonicSearch
from diskel.hands.photos import Photo
from tools.hand_scenes.scenes import Studio

ROOMS = 800
SIDE = 176
#: A fit is on a hand if its joints are, on average, within this share of the hand's span of the true ones.
RIGHT_WITHIN = 0.25
#: Half of these rooms have a hand, and few have as much in them as a photo. So a wrong fit counts as this many.
WRONG_FIT_WEIGHT = 3


def examples(rooms: int) -> tuple[np.ndarray, np.ndarray]:
    """The cues of every fit to some rooms, half of which have a hand, and whether each is on that hand."""
    studio, poses = Studio(seed=1), PoseTable.build(np.array([*HAND_SHAPES.values()]), 86, 48)
    detector = Detector(HarmonicSearch.build(poses, 1), np.ones((2, len(HAND_SHAPES)), bool), k=1)
    cues, rights = [], []
    for number in trange(rooms, mininterval=30):
        scene = studio.room(SIDE, hands=number % 2, spans=(36, 120), things=(50, 200))
        photo = Photo.read(scene.photo)
        for sighting in find_sightings(photo.pixels):
            if found := detector.detected(photo, sighting):
                joints = as_complex(estimate_from(found, poses.hands, [*HAND_SHAPES], photo).joints)
                cues.append(found.cues)
                rights.append(
                    any(abs(joints - true).mean() < RIGHT_WITHIN * enclosing(true)[1] for true in scene.joints)
                )
    return np.array(cues), np.array(rights)


def weights_for(cues: np.ndarray, rights: np.ndarray) -> list[float]:
    """Each cue counts by how well it alone tells hands from the rest, and the sum is then calibrated.

    A joint regression would lean on the crop network's odds, which are better on rendered hands than on real ones.
    """
    alone = (cues[rights].mean(axis=0) - cues[~rights].mean(axis=0)) / (
        cues[rights].var(axis=0) + cues[~rights].var(axis=0)
    )
    model = LogisticRegression(C=100, class_weight={False: WRONG_FIT_WEIGHT, True: 1}).fit(
        (cues @ alone)[:, None], rights
    )
    return np.append(model.coef_[0] * alone, model.intercept_).round(2).tolist()


if __name__ == "__main__":
    print(f"WEIGHTS = np.array({weights_for(*examples(ROOMS))})")
