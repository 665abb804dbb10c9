"""Learn how people stand, name their limbs, and find the one posture that does not belong."""

from pathlib import Path

import diskel
from diskel import plot, report

*usual, kicking = sorted(Path("shapes/person").glob("*.png"))
prior = diskel.ArticulationPrior.fit(usual, mirror=False)

# Sections are found without labels. Pointing at a limb of any one shape names its section.
posture = diskel.samples.postures()["A"]
prior = prior.name_after(posture, posture.tips)
print("sections that move:", ", ".join(prior.moving))

print(f"{kicking.name} has plausibility {prior.plausibility(kicking):.4f}")
for finding in prior.explain(kicking):
    print(f"  {finding.name}: distance {finding.distance:.1f}{', unlikely' * finding.unlikely}")
print(f"with leg1 declared free: {prior.declare(leg1='free').plausibility(kicking):.4f}")

prior.save("people.diskel")
report.write_prior("people.html", "How people stand", prior)
plot.save_picture(plot.draw_explanation(prior, kicking), "kicking.png")
