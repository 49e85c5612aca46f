"""A Curaloop model, on the path that `predict` and `serve` use. It chooses its own batches."""

from corpora import Document
from model import Tagger


def load(model, batch):
    tagger = Tagger.load(model, device="cpu")
    return lambda texts: [
        [(span.start, span.end, span.label) for span in prediction.document.spans]
        for prediction in tagger.predict(map(Document, texts))
    ]
