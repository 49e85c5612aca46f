"""Only torch's float32 BiLSTM at a model's sizes, on batches shaped like the texts' sentences."""

import torch

from corpora.text.tokens import LONGEST_SENTENCE, split_sentences, tokenize
from model import Tagger


def prepare(text):
    return [len(sentence) for sentence in split_sentences(text, tokenize(text))]


def load(model, batch):
    own = Tagger.load(model, device="cpu").branches[0].weights.network().directions[0]
    lstm = torch.nn.LSTM(own.input_size, own.hidden_size, bidirectional=True)
    inputs = torch.randn(LONGEST_SENTENCE, batch, own.input_size)

    @torch.inference_mode()
    def run(documents):
        lengths = sorted((length for sentences in documents for length in sentences), reverse=True)
        for start in range(0, len(lengths), batch):
            lstm(inputs[: lengths[start], : len(lengths) - start])
        return [[] for _ in documents]

    return run
