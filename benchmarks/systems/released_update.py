"""Update the starter of whichever release is on PYTHONPATH, and print its network's F1 by label as JSON.

python released_update.py CORRECTIONS DEV SEED COUNT...
"""

import json
import sys

from corpora import read, score
from model import Tagger, train


def main():
    corrections, dev = (list(read([path])) for path in sys.argv[1:3])
    starter, labels, found = Tagger.starter(), dev[0].labels, {}
    for count in sys.argv[4:]:
        tagger = train([], corrections=corrections[: int(count)], parent=starter, seed=int(sys.argv[3]))
        known = [label for label in labels if label in tagger.labels]
        scores = score(dev, [each.document for each in tagger.predict(dev, labels=known)], labels=labels)
        found[count] = {label: round(scores.exact.labels[label].f1, 4) for label in labels}
    print(json.dumps(found))


if __name__ == "__main__":
    main()
