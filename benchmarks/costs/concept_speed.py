"""What the starter's vocabularies cost: the time to load it, the memory of `predict`, and the time of a search.

    python -m benchmarks.costs.concept_speed --data DIR [--studio URL]

With a Label Studio, whose token is in LABEL_STUDIO_API_KEY, searches take turns with requests for a task, in a
project that is made for this and deleted afterwards.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np

from benchmarks.machine import hardware
from corpora import catalogue, write
from model.vocabularies import LabelVocabularies, shipped_vocabularies

SEARCHES_FOR_A_TASK = 20
CONFIG = (
    '<View><Labels name="l" toName="t"><Label value="Disease"/></Labels><Text name="t" value="$text"/></View>'
)
LOAD = """
import sys, time, torch
start = time.process_time(), time.perf_counter()
from model import Tagger
Tagger.starter(device="cpu")
print(f"Loading: {time.process_time() - start[0]:.2f} CPU-s, {time.perf_counter() - start[1]:.2f} s")
"""
PREDICT = """
import atexit
from backend.cli import main
from benchmarks.machine import peak_megabytes
atexit.register(lambda: print(f"Peak memory of predict with all labels: {peak_megabytes():.0f} MB"))
main()
"""


def queries(documents, count):
    """Mentions as they are, unfinished, and with a letter left out."""
    draw = random.Random(0)
    mentions = sorted({d.text[span.start : span.end] for d in documents for span in d.spans})
    for number, mention in enumerate(draw.sample(mentions, count)):
        at = draw.randrange(len(mention))
        yield (mention, mention[: max(3, at)], mention[:at] + mention[at + 1 :])[number % 3]


def timed(action, *arguments):
    start = time.perf_counter(), time.process_time()
    action(*arguments)
    return 1000 * (time.perf_counter() - start[0]), 1000 * (time.process_time() - start[1])


def search(documents, serve_task):
    mesh = LabelVocabularies(each for some in shipped_vocabularies().values() for each in some)
    mesh.search("first use")
    searches, tasks = [], []
    for number, query in enumerate(queries(documents, 600)):
        searches.append(timed(mesh.search, query))
        if serve_task and number % SEARCHES_FOR_A_TASK == 0:
            tasks.append(timed(serve_task)[0])
    wall, cpu = np.percentile(searches, 95, axis=0)
    print(f"A search of all vocabularies together, 95th percentile: {wall:.1f} ms, {cpu:.1f} CPU-ms")
    if tasks:
        print(
            f"Label Studio's median for a task: {np.median(tasks):.0f} ms. Ratio: {wall / np.median(tasks):.3f}"
        )


def search_beside_studio(documents, url):
    headers = {"Authorization": f"Token {os.environ['LABEL_STUDIO_API_KEY']}"}
    with httpx.Client(base_url=url, headers=headers, timeout=120) as client:
        made = client.post("/api/projects/", json={"title": "Search benchmark", "label_config": CONFIG})
        project = f"/api/projects/{made.raise_for_status().json()['id']}"
        try:
            client.post(
                f"{project}/import", json=[{"text": d.text} for d in documents[:50]]
            ).raise_for_status()
            search(documents, lambda: client.get(f"{project}/next/").raise_for_status())
        finally:
            client.delete(f"{project}/")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="folder of the publishers' files; downloaded otherwise")
    parser.add_argument("--studio", help="the address of a Label Studio")
    options = parser.parse_args()
    documents = list(catalogue.load("bc5cdr", folder=options.data, split="test"))
    subprocess.run([sys.executable, "-c", LOAD], check=True)
    with tempfile.TemporaryDirectory() as folder:
        write(documents, f"{folder}/in.jsonl")
        command = [
            sys.executable,
            "-c",
            PREDICT,
            "predict",
            f"{folder}/in.jsonl",
            "--label",
            "all",
            "-o",
            f"{folder}/out.jsonl",
        ]
        subprocess.run(command, check=True, env=os.environ | {"CURALOOP_HOME": folder})
    if options.studio:
        search_beside_studio(documents, options.studio)
    else:
        search(documents, None)
    print(hardware())


if __name__ == "__main__":
    main()
