"""All that a Curaloop model can give: every label with its ids, and every type of relation."""

from benchmarks.systems import curaloop


def asked(tagger):
    return {"relations": "all"}


def load(model, batch):
    return curaloop.load(model, batch, asked)
