"""Other classifiers of masks. Each gives an estimator, and the features to fit it to."""

import numpy as np
from skimage.feature import hog
from skimage.measure import perimeter, regionprops
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.peers import Masks, dino_features, square

Method = tuple[BaseEstimator, np.ndarray]


def with_hog(masks: Masks) -> Method:
    return SVC(C=10), np.array([hog(square(mask, 64), cells_per_block=(2, 2)) for mask in masks])


def with_regions(masks: Masks) -> Method:
    def measure(mask: np.ndarray) -> list[float]:
        region = regionprops(mask.astype("u1"))[0]
        lengths = [
            region.perimeter,
            perimeter(region.image_convex),
            region.feret_diameter_max,
            region.axis_minor_length,
        ]
        moments = np.log(np.abs(region.moments_hu[:4]) + 1e-30)
        shares = region.eccentricity, region.solidity, region.area / region.area_filled
        return [region.area, *shares, *np.divide(lengths, region.area**0.5), *moments]

    return RandomForestClassifier(200, random_state=0), np.array([*map(measure, masks)])


def with_dino(masks: Masks) -> Method:
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000)), dino_features(masks)


METHODS = {"hog": with_hog, "regions": with_regions, "dino": with_dino}
