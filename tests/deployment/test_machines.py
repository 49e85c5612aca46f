"""Two servers and two workers that share only PostgreSQL and a bucket."""

from itertools import pairwise

from backend.loop import projects
from backend.store.training import runs
from tests.backend.requests import marked, region
from tests.deployment.curators import Curators, model_of, repeating
from tests.deployment.machines import cluster, opened
from tests.processes import eventually


def test_twenty_curators_lose_nothing_and_every_server_follows_a_promotion(tmp_path, postgres, bucket):
    with (
        cluster(tmp_path, database_url=postgres.new_database(), **bucket) as (one, other),
        Curators(one.url, other.url) as team,
        opened(one) as store,
    ):
        taught = team.project.add("We studied quorvexin in mice.")
        later = team.project.add("No quorvexin was found.")
        assert ("quorvexin", "Locus") not in marked(team.predict(later, url=other.url)["result"])
        team.submit(taught, [region(team.project.data[taught]["text"], "quorvexin", "Locus")], url=one.url)
        assert ("quorvexin", "Locus") in marked(team.predict(later, url=other.url)["result"])

        def curate(stopping):
            # Slower once a training is due, so that a small machine has time for it.
            team.curate(lambda: stopping.wait(0 if len(team.acknowledged) < 20 else 10))

        with repeating(curate, threads=20):
            eventually(lambda: len(team.versions) > 1, seconds=600)
        project = projects.configure(store, projects.find(store, 1), {"retrain_after": 0})

        def finished():
            with store.read() as session:
                found = runs.history(session, project.id)
            return all(run.outcome for run in found) and found

        def served():
            return {model_of(team.predict(later, url=server.url)) for server in (one, other)}

        eventually(
            lambda: (
                (history := finished())
                and served() == {next(r.version for r in history if r.outcome == "promoted")}
            ),
            seconds=600,
        )
        history = eventually(finished, seconds=600)
        assert {run.outcome for run in history} <= {"promoted", "rejected"}
        assert all(old.finished_at <= new.started_at for new, old in pairwise(history))
        assert set(team.statuses) == {200}
        assert team.lost(other.exported(1)) == []
        assert other.json("status")["workers"] == 2
