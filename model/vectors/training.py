"""Learning skip-gram vectors from plain text, with the tokens that the tagger will see."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from corpora.errors import UserError
from corpora.progress import Progress, silent
from corpora.text.tokens import split_sentences, tokenize
from model.extras import import_extra
from model.inputs.senses import analyse
from model.vectors.table import Vectors

KINDS = ("word2vec", "fasttext", "sense")

MAX_SIZE = 1000
_BYTES_A_BUCKET = 20
_MAX_BUCKETS = 500_000


def train_vectors(
    texts: Iterable[str],
    *,
    name: str = "vectors",
    kind: str = "word2vec",
    size: int = 100,
    seed: int = 1,
    epochs: int = 10,
    learning_rate: float = 0.025,
    window: int = 5,
    min_count: int = 2,
    language: str = "en",
    normalise: Callable[[str], str] = str.lower,
    progress: Progress = silent,
) -> Vectors:
    """Read the texts once and learn a vector for each key seen `min_count` times.

    A key is a token as `normalise` makes it or, for `sense`, the token with its part of speech in `language`.
    The same texts and seed give the same vectors, which is why only one thread is used.
    """
    if kind not in KINDS:
        raise UserError(f"Unknown kind of vectors {kind!r}. Choose from {', '.join(KINDS)}.")
    if not 1 <= size <= MAX_SIZE:
        raise UserError(f"The size of vectors must be between 1 and {MAX_SIZE}, not {size}.")
    if min(epochs, window, min_count) < 1 or not 0 <= seed < 2**32:
        raise UserError(
            "Epochs, window and minimum count must be at least 1, and the seed from 0 to 2^32 - 1."
        )
    gensim = import_extra("gensim.models", extra="vectors", purpose="Training vectors")
    settings = {"sg": 1, "workers": 1, "vector_size": size, "seed": seed, "window": window, "sample": 1e-4}
    settings["alpha"] = learning_rate
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sentences.txt"
        count = 0
        with path.open("w", encoding="utf-8", errors="replace") as file:
            for count, text in enumerate(texts, start=1):
                sentences = _senses(text, language) if kind == "sense" else _words(text, normalise)
                file.writelines(" ".join(sentence) + "\n" for sentence in sentences)
                progress("Reading texts", count, None)
        lines = gensim.word2vec.LineSentence(str(path))
        if kind == "fasttext":
            # gensim's two million buckets would take gigabytes however little text there is.
            buckets = min(_MAX_BUCKETS, max(1000, path.stat().st_size // _BYTES_A_BUCKET))
            model = gensim.FastText(min_count=min_count, bucket=buckets, **settings)
        else:
            model = gensim.Word2Vec(min_count=min_count, **settings)
        model.build_vocab(lines)
        if len(model.wv) < 2:
            raise UserError(
                f"There is too little text: fewer than two words occur {min_count} times or more."
            )

        class Reporter(gensim.callbacks.CallbackAny2Vec):  # type: ignore[name-defined,misc]
            done = 0

            def on_epoch_end(self, model: object) -> None:
                self.done += 1
                progress("Training vectors", self.done, epochs)

        model.train(lines, total_examples=model.corpus_count, epochs=epochs, callbacks=[Reporter()])
    origin = (
        f"{kind}, skip-gram, {count} texts, {model.corpus_total_words} tokens, {epochs} epochs, seed {seed}"
    )
    keys = tuple(model.wv.index_to_key)
    return Vectors(name, "sense" if kind == "sense" else "word", keys, model.wv.vectors, origin=origin)


def _words(text: str, normalise: Callable[[str], str]) -> Iterator[Iterable[str]]:
    tokens = tokenize(text)
    for sentence in split_sentences(text, tokens):
        yield map(normalise, tokens.words[sentence.start : sentence.stop])


def _senses(text: str, language: str) -> Iterator[Iterable[str]]:
    tokens = tokenize(text)
    analysis = analyse(text, language=language)
    for sentence in analysis.sentences:
        span = slice(*tokens.covering(*sentence))
        yield map(analysis.sense, tokens.words[span], tokens.starts[span])
