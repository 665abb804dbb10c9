"""Compiling ahead of time."""

import numpy as np

from diskel import samples
from diskel.hands import HandDatabase, render
from diskel.matching import match
from diskel.priors import ArticulationPrior
from diskel.puppet import Footage, Puppet
from diskel.retrieval import Gallery, find
from diskel.shape import read_shape
from diskel.skeleton import v_function


def warm_up(*, hands: bool = False, puppet: bool = False) -> None:
    """Compile now what would be compiled on first use, and keep it on disk for later processes.

    Parameters
    ----------
    hands : bool
        Do so for hand pose and chamfer search too, and build the default hand database.
    puppet : bool
        Do so for the puppet too.

    Examples
    --------
    >>> warm_up()
    """
    masks = [samples.random_figure("person", seed).shape.mask for seed in range(4)]
    greys = masks[0] * np.linspace(0.9, 1, masks[0].shape[1])
    v_function(greys, rho=30)
    read_shape(masks[0].astype(np.uint8))
    prior = ArticulationPrior.fit(masks, [{"middle": np.argwhere(mask).mean(axis=0)[::-1]} for mask in masks])
    prior.explain(masks[0])
    prior.parts(masks[0])
    prior.landmarks(masks[0])
    match(masks[0], masks[1], measure="skeleton")
    match(masks[0], masks[1], partial=True)
    Gallery(masks).search(masks[0], 1, prior=prior, candidates=2)
    find(masks[0], masks[0])
    if hands:
        photo = render("5", forearm=150).shaded()
        HandDatabase.default().estimate(photo)
        HandDatabase.build("5", viewpoints=10, turns=24, search="cosine").estimate(photo, k=1)
    if puppet:
        lesson = Footage(length=12, size=(160, 120))
        frames = [*lesson]
        trained = Puppet.train(frames, [lesson.label(number) for number in range(0, len(frames), 2)])
        for frame in frames[:3]:
            trained.track(frame)
