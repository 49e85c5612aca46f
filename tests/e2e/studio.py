"""Label Studio's API, as a project's admin or a script uses it."""

import httpx

from tests.backend.requests import CONFIG


class Studio:
    def __init__(self, url, token):
        self.url = url
        self.http = httpx.Client(base_url=url, headers={"Authorization": f"Token {token}"}, timeout=120)

    def call(self, method, path, body=None, **parameters):
        response = self.http.request(method, f"/api/{path}", json=body, params=parameters)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def new_project(self, texts=(), *, config=CONFIG, title="A test project", **settings):
        project = self.call("POST", "projects/", {"title": title, "label_config": config, **settings})["id"]
        if texts:
            self.add_tasks(project, texts)
        return project

    def add_tasks(self, project, texts):
        tasks = [{"data": {"text": text}} if isinstance(text, str) else text for text in texts]
        return self.call("POST", f"projects/{project}/import", tasks, return_task_ids="true")["task_ids"]

    def tasks(self, project):
        listed = self.call("GET", "tasks/", project=project, fields="all", page_size=10_000)["tasks"]
        return sorted(listed, key=lambda task: task["id"])

    def next_task(self, project):
        return self.call("GET", f"projects/{project}/next/")

    def submit(self, task_id, result, **fields):
        return self.call(
            "POST", f"tasks/{task_id}/annotations/", {"result": result, "lead_time": 3, **fields}
        )
