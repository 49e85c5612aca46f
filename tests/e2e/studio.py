"""Label Studio's API, as a project's admin or a script uses it."""

from functools import partial
from secrets import token_hex

import httpx

from tests.backend.requests import CONFIG


class Account:
    """Somebody who has joined by the organisation's link, with the personal access tokens that they make."""

    def __init__(self, url, invitation):
        with httpx.Client(base_url=url, timeout=120) as session:
            session.get(invitation)
            form = {"email": f"{token_hex(4)}@example.com", "password": token_hex(8), "how_find_us": "Other"}
            sent = session.post(invitation, data=form | {"csrfmiddlewaretoken": session.cookies["csrftoken"]})
            assert sent.status_code == 302, sent.text
            self._post = partial(httpx.post, cookies=dict(session.cookies), timeout=120)
        self.url = url

    def new_token(self):
        return self._post(f"{self.url}/api/token/").json()["token"]

    def revoke(self, token):
        assert self._post(f"{self.url}/api/token/blacklist/", json={"refresh": token}).is_success


class Studio:
    def __init__(self, url, token):
        self.url = url
        self.http = httpx.Client(base_url=url, headers={"Authorization": f"Token {token}"}, timeout=120)

    def call(self, method, path, body=None, **parameters):
        response = self.http.request(method, f"/api/{path}", json=body, params=parameters)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def new_curator(self):
        return Account(self.url, httpx.URL(self.call("GET", "invite")["invite_url"]).raw_path.decode())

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
