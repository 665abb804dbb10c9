"""Classification errors over ten random splits. `benchmarks.matching` runs this, on the matrices that it has made."""

import numpy as np

import diskel
from benchmarks.peers import Masks

SPLITS = 10


def report_errors(title: str, masks: Masks, labels: np.ndarray, matrices: dict[str, np.ndarray], examples: int) -> None:
    """Train on some examples of each class, and test on the rest."""
    skeletons, rng = np.array(diskel.skeletonize_all(masks), object), np.random.default_rng(0)
    errors: dict[str, list[float]] = {}
    for _ in range(SPLITS):
        train = np.concatenate([rng.permutation(np.flatnonzero(labels == c))[:examples] for c in np.unique(labels)])
        test = np.setdiff1d(np.arange(len(labels)), train)
        answers = {
            f"{method} nearest neighbour": labels[train][matrices[method][np.ix_(test, train)].argmin(axis=1)]
            for method in ("idsc", "diskel")
        }
        for priors in (False, True):
            classifier = diskel.ShapeClassifier(priors=priors).fit(skeletons[train], labels[train])
            answers[f"ShapeClassifier(priors={priors})"] = classifier.predict(skeletons[test])
        for method, answer in answers.items():
            errors.setdefault(method, []).append(100 * np.mean(answer != labels[test]))
    for method, shares in errors.items():
        print(f"{title:12} {examples} examples a class  {method:30} errors {np.mean(shares):.2f}%", flush=True)
