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
from diskel.hands.finding.crops import enclosing
from diskel.hands.finding.scanning import scan
from diskel.hands.fitting.poses import PoseTable
from diskel.hands.fitting.searches import HarmonicSearch
from diskel.hands.photos import Photo
from tools.hand_scenes.scenes import Studio

ROOMS = 1200
SIDE = 176
#: A fit is on a hand if its joints are, on average, within this share of the hand's span of the true ones.
RIGHT_WITHIN = 0.25
#: A photo has more area than these rooms, and more in it that is like a hand, so each wrong fit counts as so many.
WRONG_FIT_WEIGHT = 6


def examples(rooms: int) -> tuple[np.ndarray, np.ndarray]:
    """The signs of every fit to some rooms, half of which have a hand, and whether each is on that hand."""
    studio, poses = Studio(seed=1), PoseTable.build(np.array([*HAND_SHAPES.values()]), 86, 48)
    detector = Detector(HarmonicSearch.build(poses, 1), np.ones((2, len(HAND_SHAPES)), bool), k=1)
    signs, rights = [], []
    for number in trange(rooms, mininterval=30):
        scene = studio.room(SIDE, hands=number % 2, spans=(36, 120), things=(50, 200))
        photo = Photo.read(scene.photo)
        for sighting in scan(photo.pixels):
            if found := detector.fitted(photo, sighting):
                joints = as_complex(estimate_from(found, poses.hands, [*HAND_SHAPES], photo).joints)
                signs.append(found.signs)
                rights.append(
                    any(abs(joints - true).mean() < RIGHT_WITHIN * enclosing(true)[1] for true in scene.joints)
                )
    return np.array(signs), np.array(rights)


if __name__ == "__main__":
    model = LogisticRegression(C=100, class_weight={False: WRONG_FIT_WEIGHT, True: 1}, max_iter=1000).fit(
        *examples(ROOMS)
    )
    print(f"WEIGHTS = np.array({np.append(model.coef_, model.intercept_).round(2).tolist()})")
