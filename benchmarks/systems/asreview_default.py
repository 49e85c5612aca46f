"""ASReview's default model, which learns again after every paper. It runs in an environment with ASReview 3 alone.

It reads {"texts", "labels", "starts"} and prints, for each start, the order in which the papers were read.
"""

import json
import sys

import pandas as pd
from asreview import ActiveLearningCycle, Simulate
from asreview.models.models import get_ai_config

given = json.load(sys.stdin)
papers, orders = pd.DataFrame({"title": "", "abstract": given["texts"]}), []
for start in given["starts"]:
    cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    simulation = Simulate(papers, given["labels"], cycle, print_progress=False)
    simulation.label(start)
    simulation.review()
    orders.append(simulation._results["record_id"].tolist())
print(json.dumps(orders))
