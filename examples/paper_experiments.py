"""Replay the experiments of Erdem, Erdem and Tari on shapes/, and save their figures under paper-figures/.

The postures A to T are generated ones that follow the paper's descriptions, so the numbers differ from its own.
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import diskel
from diskel import plot
from diskel.samples import figure, postures

OUTPUT = Path("paper-figures")
AFFINE = diskel.priors.Declaration(frame="affine")
PEOPLE = {path.stem[-1]: diskel.skeletonize(path) for path in sorted(Path("shapes/person").glob("*.png"))}


def prior_of(letters):
    """The paper keeps left and right apart, and measures arms in the affine frame."""
    prior = diskel.ArticulationPrior.fit([PEOPLE[letter] for letter in letters], mirror=False)
    return prior.name_after(PEOPLE["A"], postures()["A"].tips).declare(arm1=AFFINE, arm2=AFFINE)


def finding(prior, letter, section):
    return next(one for one in prior.explain(PEOPLE[letter]) if one.name == section)


def new_axes(rows, columns, width=4.5, height=4.2):
    return Figure((columns * width, rows * height), layout="constrained").subplots(rows, columns, squeeze=False).ravel()


def likely_and_unlikely():
    """Figure 1: the same change of skeleton is a pose for a person, and damage for a fork."""
    cases = {"person": figure("person", {"shoulder1": 125}), "fork": figure("fork", {"tine1": 40})}
    priors = {"person": prior_of("ABCDEFGHIJKLMNOPQRS"), "fork": diskel.ArticulationPrior.fit("shapes/fork")}
    axes = new_axes(1, 2)
    for ax, kind in zip(axes, cases, strict=True):
        plot.draw_explanation(priors[kind], cases[kind], ax)
        print(f"Figure 1: a {kind} with a limb moved has plausibility {priors[kind].plausibility(cases[kind]):.3f}")
    plot.save_picture(axes[0], OUTPUT / "figure-01.png")


def hidden_elbow():
    """Figure 7: a straight arm keeps to a circular arc, and a bent one leaves it."""
    prior, axes = prior_of("ABCDEFGHIJKLMNOPQRS"), new_axes(1, 2)
    for ax, elbow in zip(axes, (0, 70), strict=True):
        poses = ({"shoulder1": 40 + 70 * part, "elbow1": elbow * part} for part in np.linspace(0, 1, 15))
        paths = prior.trajectories([figure("person", pose) for pose in poses])
        plot.draw_trajectories(paths, ax).set_title(f"elbow bent up to {elbow} degrees")
        print(f"Figure 7: with the elbow bent up to {elbow} degrees, the hidden joint is {paths['arm1'].joint}")
    plot.save_picture(axes[0], OUTPUT / "figure-07.png")


def distributions():
    """Figures 10 to 12, and Table 1."""
    prior, axes = prior_of("ABCDE"), new_axes(2, 3)
    plot.draw_prior(prior, axes[0])
    for ax, name in zip(axes[1:], sorted(prior.sections), strict=True):
        plot.draw_poses(prior, name, ax)
    plot.save_picture(axes[0], OUTPUT / "figures-10-11.png")

    letters = "ABCDEFGHIJKLMNOP"
    prior = prior_of(letters)
    plot.save_picture(plot.draw_poses(prior, "arm1", *new_axes(1, 1, 7, 6)), OUTPUT / "figure-12.png")
    points = np.array([finding(prior, letter, "arm1").coordinates for letter in letters])
    print("Table 1: similarities of arm1\n  " + "".join(f"{letter:>5}" for letter in letters))
    for letter, row in zip(letters, prior.sections["arm1"].similarity(points[:, None], points), strict=True):
        print(f"{letter} " + "".join(f"{value:5.2f}" for value in row))


def incomplete_experience():
    """Figures 13 and 14: what was never seen is impossible, until one example shows it."""
    arms_up, axes = prior_of("ACELMNOP"), new_axes(1, 3)
    for ax, title, prior in zip(axes, ("arms up", "with F"), (arms_up, arms_up.update([PEOPLE["F"]])), strict=False):
        plot.draw_poses(prior, "arm1", ax, others=[PEOPLE["J"], PEOPLE["G"]])
        distances = ", ".join(f"{letter} {finding(prior, letter, 'arm1').distance:.2f}" for letter in "JG")
        print(f"Figure 13, {title}: {distances}")
    standing = prior_of("ACDEFGQRS")
    plot.draw_poses(standing, "leg1", axes[2], others=[PEOPLE["T"]])
    print(f"Figure 14: T {finding(standing, 'T', 'leg1').distance:.2f}")
    plot.save_picture(axes[0], OUTPUT / "figures-13-14.png")


def feedback():
    """Figures 15 and 16: the prior lowers the score of an unlikely pair, and reorders hits."""
    prior = prior_of("ABCDEFGHIJKLMNOPQRS")
    plain, weighted = (diskel.match(PEOPLE["A"], PEOPLE["T"], prior=used, mirror=False) for used in (None, prior))
    print(f"Figure 15: A and T score {plain.score:.4f} without feedback and {weighted.score:.4f} with it")
    axes = new_axes(2, 1, 11, 4.6)
    for ax, query in zip(axes, "AG", strict=True):
        gallery = diskel.Gallery([shape for letter, shape in PEOPLE.items() if letter != query])
        plot.draw_feedback(PEOPLE[query], gallery, prior, ax)
    plot.save_picture(axes[0], OUTPUT / "figure-16.png")


def ellipses():
    """Section 6: an ellipse has two protrusions, but no part that moves."""
    circle = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    outlines = [np.column_stack([length * np.cos(circle), 30 * np.sin(circle)]) for length in range(45, 150, 10)]
    prior = diskel.ArticulationPrior.fit(outlines)
    print(f"Section 6: of the {len(prior.sections)} sections of ellipses, {len(prior.moving)} move")


if __name__ == "__main__":
    OUTPUT.mkdir(exist_ok=True)
    for experiment in (likely_and_unlikely, hidden_elbow, distributions, incomplete_experience, feedback, ellipses):
        experiment()
