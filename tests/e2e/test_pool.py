"""A pool with a real Label Studio, real workers and a browser."""

import json

from tests.backend.pools import about
from tests.deployment.machines import working
from tests.processes import eventually


def test_two_workers_keep_the_queue_full_until_the_project_is_disconnected(curaloop, studio, page, tmp_path):
    file, project = tmp_path / "pool.jsonl", studio.new_project()
    file.write_text(
        "".join(json.dumps({"id": d.id, "text": f"Asthma {d.text}"}) + "\n" for d in about("gout", 30))
    )

    def waiting():
        return [task for task in studio.tasks(project) if not task["annotations"]]

    def is_full():
        return [len(task["predictions"]) for task in waiting()] == [1] * 6

    with curaloop.serving(), working(curaloop):
        curaloop.run("connect", "--project", project, "--queue", 6, "--retrain-after", 0)
        page.goto(f"{curaloop.url}/projects/{project}/pool")
        page.get_by_label("File").set_input_files(file)
        page.get_by_role("button", name="Add the file").click()
        assert page.get_by_role("status").inner_text() == "Added 30 documents to the pool."
        eventually(is_full)
        done, skipped, deleted, *_ = (task["id"] for task in waiting())
        studio.submit(done, [])
        studio.submit(skipped, [], was_cancelled=True)
        studio.call("DELETE", f"tasks/{deleted}/")
        eventually(is_full)
        status = curaloop.json("pool", "status", "--project", project)
        assert status == {"documents": 30, "scored": 30, "queued": 6, "done": 2}
        curaloop.run("disconnect", "--project", project)
        curaloop.run("project", "set", project, "--queue", 20)
        assert "until the project is connected" in curaloop.run("pool", "status", "--project", project).stderr
        assert len({task["data"]["id"] for task in studio.tasks(project)}) == len(studio.tasks(project)) == 8
