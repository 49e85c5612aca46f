import gzip
import shutil
import tracemalloc
import zipfile

import numpy as np
import pytest

from corpora.errors import UserError
from model.vectors import import_vectors

KEYS = ("the", "niño", "5", "non\u00a0stop", "Gout")
MATRIX = np.random.default_rng(0).normal(size=(5, 6)).astype(np.float32)


@pytest.fixture
def read(tmp_path):
    return lambda path, **options: import_vectors(path, tmp_path / "out", name="test", **options)


def write_with_gensim(path, keys=KEYS, matrix=MATRIX, **options):
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(matrix.shape[1])
    vectors.add_vectors(list(keys), matrix)
    for rank, key in enumerate(keys):
        vectors.set_vecattr(key, "count", len(keys) - rank)
    vectors.save_word2vec_format(str(path), **options)
    return path


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2"])
@pytest.mark.parametrize("options", [{"binary": True}, {}, {"write_header": False}], ids=str)
def test_gensim_files_are_read(read, tmp_path, options, suffix):
    vectors = read(write_with_gensim(tmp_path / f"vectors{suffix}", **options))
    assert (vectors.kind, vectors.keys) == ("word", KEYS)
    assert np.array_equal(vectors.matrix, MATRIX)


def test_binary_rows_may_end_lines_and_hold_spaces_and_line_ends(read, tmp_path):
    row = b"\n \n  \n \n"
    (tmp_path / "c.bin").write_bytes(b"2 2\n</s> " + row + b"\ncut\xc3 " + row + b"\n")
    vectors = read(tmp_path / "c.bin")
    assert vectors.keys == ("</s>", "cut\ufffd")
    assert vectors.matrix.tobytes() == row * 2


def test_text_saved_on_windows_with_tabs_and_spaced_keys_is_read(read, tmp_path):
    (tmp_path / "glove.txt").write_bytes(b"\xef\xbb\xbf\r\nthe\t1\t2\r\n\r\n. . . 3 4e-1 \r\n")
    vectors = read(tmp_path / "glove.txt")
    assert vectors.keys == ("the", ". . .")
    assert np.allclose(vectors.matrix, [[1, 2], [3, 0.4]])


def test_fasttext_model_gives_the_vectors_that_gensim_computes(read, tmp_path):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText([list(KEYS)] * 5, vector_size=6, bucket=50, min_count=1, workers=1)
    save_facebook_model(model, str(tmp_path / "cc.bin"))
    (tmp_path / "cc.bin.gz").write_bytes(gzip.compress((tmp_path / "cc.bin").read_bytes()))
    vectors = read(tmp_path / "cc.bin.gz")
    assert list(vectors.keys) == model.wv.index_to_key
    assert np.allclose(vectors.matrix, model.wv.vectors, atol=1e-6)


@pytest.mark.parametrize("archive", [None, "gztar", "zip"])
def test_sense2vec_folder_is_read_most_frequent_first(read, tmp_path, archive):
    from sense2vec import Sense2Vec

    table = Sense2Vec(shape=(5, 6))
    for row, (key, count) in enumerate([("duck|VERB", 2), ("duck|NOUN", 9), ("New_York|GPE", 4)]):
        table.add(key, MATRIX[row], count)
    path = tmp_path / "published" / "s2v_old"
    path.mkdir(parents=True)
    table.to_disk(path)
    (path / "._key2row").write_bytes(b"made by macOS")
    if archive:
        path = tmp_path / shutil.make_archive(str(tmp_path / "s2v"), archive, path.parent)
    vectors = read(path)
    assert (vectors.kind, vectors.keys) == ("sense", ("duck|NOUN", "New_York|GPE", "duck|VERB"))
    assert np.array_equal(vectors.matrix, MATRIX[[1, 2, 0]])


def test_archive_of_several_files_needs_a_choice(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.zip", "w") as archive:
        archive.writestr("glove.2d.txt", "the 1 2\n")
        archive.writestr("glove.3d.txt", "the 1 2 3\n")
    with pytest.raises(UserError, match=r"--member: glove\.2d\.txt, glove\.3d\.txt"):
        read(tmp_path / "glove.zip")
    assert read(tmp_path / "glove.zip", member="glove.3d.txt").size == 3


def test_limit_keeps_the_first_keys(read, tmp_path):
    assert read(write_with_gensim(tmp_path / "v.txt"), limit=2).keys == KEYS[:2]


@pytest.mark.slow
def test_large_file_is_not_held_in_memory(read, tmp_path):
    path = tmp_path / "large.bin"
    with path.open("wb") as file:
        file.write(b"60000 300\n")
        file.writelines(b"w%d %s" % (number, bytes(1200)) for number in range(60_000))
    tracemalloc.start()
    try:
        assert len(read(path).keys) == 60_000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 2
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", b"", "no vectors"),
        ("v.txt", b"a 1 2\nb 1\n", "line 2 is not a word and 2 numbers"),
        ("v.txt", b"a 1 2\nb 1 2 3\n", "line 2 is not a word and 2 numbers"),
        ("v.txt", b"2 2\na 0,5 1,5\nb 1 2\n", "line 2 is not"),
        ("v.txt", b"a 1 2\nb 1 nan\n", "vector 2 has a value that is not a finite"),
        ("v.txt", b"Plain prose, not vectors.\n", "Expected word2vec"),
        ("v.bin", b"2 2\na " + bytes(8) + b"b " + bytes(3), "promises 2 vectors, but it holds 1"),
        ("v.bin", b"1 999999999\n", "the limit is"),
        ("v.gz", gzip.compress(b"a 1 2\n" * 99, mtime=0)[:-9], "Cannot read vectors"),
        ("v.zip", b"not a zip", "Cannot read vectors"),
    ],
)
def test_bad_file_is_refused_with_its_cause(read, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        read(tmp_path / name)
