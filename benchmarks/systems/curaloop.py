"""A Curaloop model's diseases and chemicals with their ids, on the path that `predict` and `serve` use."""

from corpora import Document
from model import Tagger

LABELS = ("Disease", "Chemical")


def asked(tagger):
    return {"labels": LABELS}


def load(model, batch, asked=asked):
    """With a `batch` of 0 it chooses its own."""
    tagger = Tagger.load(model, device="cpu")

    def tag(texts):
        size = batch or len(texts)
        return [
            [(span.start, span.end, span.label) for span in prediction.document.spans]
            for start in range(0, len(texts), size)
            for prediction in tagger.predict(map(Document, texts[start : start + size]), **asked(tagger))
        ]

    return tag
