"""Train on half of a labelled folder, test on the rest, and draw why one shape got its class.

python examples/classify_silhouettes.py [FOLDER]
"""

import sys

from sklearn.metrics import classification_report
from sklearn.model_selection import train_test_split

import diskel
from diskel import plot

data = diskel.read_folder(sys.argv[1] if len(sys.argv) > 1 else "shapes")
for failure in data.failures:
    print(failure, file=sys.stderr)

known, new, known_labels, new_labels = train_test_split(
    data.shapes, data.labels, test_size=0.5, stratify=data.labels, random_state=0
)
classifier = diskel.ShapeClassifier().fit(known, known_labels)
print(classification_report(new_labels, classifier.predict(new), zero_division=0))

why = classifier.explain(new[0])
print(f"{new[0].name} is a {why.label}, like {why.neighbor.name}: see why.png")
plot.save_picture(plot.draw_match(why.match), "why.png")
