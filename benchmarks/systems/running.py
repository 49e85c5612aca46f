"""Starting the processes in which a system is trained or timed, each on one thread."""

import io
import json
import os
import subprocess
import sys
import tarfile
import venv
from itertools import islice
from pathlib import Path

from corpora import catalogue, read

ROOT = Path(__file__).parents[2]
CACHE = ROOT / ".cache" / "speed"
FLAIRS_PYTHON = CACHE / "venv" / "bin" / "python"
BATCHES = {"spacy_ner": (4, 16, 64), "flair_crf": (32, 128, 512), "bilstm_alone": (32, 128)}
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
ENVIRONMENT = (
    os.environ | ONE_THREAD | {"CUDA_VISIBLE_DEVICES": "", "FLAIR_CACHE_ROOT": str(CACHE / "flair-cache")}
)


def write_texts(data):
    """Leave the texts where the processes read them, and give the corpora that they come from."""
    corpora = {name: list(catalogue.load(name, folder=data)) for name in ("ncbi", "bc5cdr")}
    dev = [document.text for document in corpora["ncbi"] if document.split == "dev"]
    timed = [document.text for corpus in corpora.values() for document in corpus if document.split == "test"]
    marked = {
        split: [
            (d.text, [(s.start, s.end, s.label) for s in d.spans])
            for d in corpora["ncbi"]
            if d.split == split
        ]
        for split in ("train", "dev")
    }
    unlabelled = [d.text for d in islice(read([data / "unlabelled/pubmed.jsonl.gz"]), len(timed))]
    texts = {"warm-up": dev[:10], "trial": dev[10:], "timed": timed, "unlabelled": unlabelled}
    CACHE.mkdir(parents=True, exist_ok=True)
    (CACHE / "texts.json").write_text(json.dumps(texts))
    (CACHE / "ncbi.json").write_text(json.dumps(marked))
    return corpora


def checkout(commit):
    folder = CACHE / commit
    if not folder.exists():
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE, check=True)
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
    return folder


def command(action, system, folder, *rest):
    python = FLAIRS_PYTHON if system == "flair_crf" else sys.executable
    return [python, "-m", "benchmarks.systems.measure", action, system, CACHE, folder, *map(str, rest)]


def install_flair():
    requirements = ROOT / "benchmarks" / "systems" / "requirements.txt"
    installed = CACHE / "venv" / requirements.name
    if not installed.exists() or installed.read_bytes() != requirements.read_bytes():
        venv.create(CACHE / "venv", with_pip=True, symlinks=True)
        subprocess.run([FLAIRS_PYTHON, "-m", "pip", "install", "-q", "-r", requirements], check=True)
        installed.write_bytes(requirements.read_bytes())


def train_once(system, folder, *settings):
    if not (folder / "trained.json").exists():
        folder.mkdir(exist_ok=True)
        line = command("train", system, folder, *settings)
        subprocess.run(line, cwd=ROOT, env=ENVIRONMENT, stdout=sys.stderr, check=True)


def measure(system, folder, batch, work):
    line = command("time", system, folder, batch, work)
    done = subprocess.run(line, cwd=ROOT, env=ENVIRONMENT, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def best_batch(system, folder):
    """0 for a system that chooses its own."""
    batches = BATCHES.get(system, ())
    return max(batches, key=lambda batch: measure(system, folder, batch, "trial")["cpu"], default=0)
