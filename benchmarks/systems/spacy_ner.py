"""spaCy's default NER: what `spacy init config --pipeline ner` and `spacy train` give."""

import time

import spacy
from spacy.cli.init_config import init_config
from spacy.cli.train import train as run_training
from spacy.tokens import DocBin
from spacy.util import filter_spans


def train(train, dev, folder, steps=None):
    """With a number of `steps` it is less accurate, and tags as fast."""
    start = time.process_time()
    blank = spacy.blank("en")
    for name, documents in (("train", train), ("dev", dev)):
        stored = DocBin()
        for text, spans in documents:
            parsed = blank(text)
            parsed.ents = filter_spans([parsed.char_span(*span, alignment_mode="expand") for span in spans])
            stored.add(parsed)
        stored.to_disk(folder / f"{name}.spacy")
    history = []

    def record(step):
        if step:
            history.append({"dev_f1": step["score"], "cpu_seconds": time.process_time() - start})
            print("spaCy", step["step"], history[-1], flush=True)

    spacy.registry.loggers.register("timed.v1", func=lambda: lambda nlp, *streams: (record, lambda: None))
    config = init_config(lang="en", pipeline=["ner"], optimize="efficiency")
    config["training"]["logger"] = {"@loggers": "timed.v1"}
    if steps:
        config["training"].update(max_steps=steps, eval_frequency=steps)
    config["paths"].update(train=str(folder / "train.spacy"), dev=str(folder / "dev.spacy"))
    config.to_disk(folder / "config.cfg")
    run_training(folder / "config.cfg", folder)
    return max(history, key=lambda step: step["dev_f1"])


def load(model, batch):
    pipeline = spacy.load(model / "model-best")
    return lambda texts: [
        [(found.start_char, found.end_char, found.label_) for found in parsed.ents]
        for parsed in pipeline.pipe(texts, batch_size=batch)
    ]
