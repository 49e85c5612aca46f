"""flair's BiLSTM-CRF over word and character embeddings, with as many units as the default recipe."""

import time

import flair
import torch
from flair.data import Corpus, Dictionary
from flair.embeddings import CharacterEmbeddings, OneHotEmbeddings, StackedEmbeddings
from flair.models import SequenceTagger
from flair.splitter import SegtokSentenceSplitter
from flair.trainers import ModelTrainer

EPOCHS = 5


def _sentences(documents):
    splitter = SegtokSentenceSplitter()
    for text, spans in documents:
        for sentence in filter(len, splitter.split(text)):
            for start, end, label in spans:
                start, end = start - sentence.start_position, end - sentence.start_position
                inside = [t.idx for t in sentence if t.start_position < end and start < t.end_position]
                if inside:
                    sentence[inside[0] - 1 : inside[-1]].add_label("ner", label)
            yield sentence


def train(train, dev, folder):
    start = time.process_time()
    flair.set_seed(1)
    corpus = Corpus(list(_sentences(train)), list(_sentences(dev)), sample_missing_splits=False)
    characters = Dictionary()
    for character in sorted({character for text, _ in train for character in text}):
        characters.add_item(character)
    words = OneHotEmbeddings.from_corpus(corpus, min_freq=2, embedding_length=100)
    tagger = SequenceTagger(
        hidden_size=128,
        # flair joins embeddings in the order of their names, and one-hot ones lose their number when saved.
        embeddings=StackedEmbeddings([CharacterEmbeddings(characters), words]),
        tag_dictionary=corpus.make_label_dictionary("ner"),
        tag_type="ner",
        reproject_embeddings=False,
    )
    ModelTrainer(tagger, corpus).train(
        folder,
        optimizer=torch.optim.Adam,
        learning_rate=0.005,
        max_epochs=EPOCHS,
        embeddings_storage_mode="none",
    )
    return {"cpu_seconds": time.process_time() - start}


def load(model, batch):
    tagger = SequenceTagger.load(model / "best-model.pt")
    splitter = SegtokSentenceSplitter()

    def tag(texts):
        documents = [list(filter(len, splitter.split(text))) for text in texts]
        tagger.predict([sentence for sentences in documents for sentence in sentences], mini_batch_size=batch)
        return [
            [
                (s.start_position + found.start_position, s.start_position + found.end_position, found.tag)
                for s in sentences
                for found in s.get_spans("ner")
            ]
            for sentences in documents
        ]

    return tag
