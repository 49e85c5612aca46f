"""Label Studio or the disk fails for a while, and nothing is lost. Also, where the token may go."""

import resource
from base64 import urlsafe_b64encode

import httpx
import pytest

from backend.loop import projects
from backend.reports.status import status
from backend.settings import Settings
from backend.studio.api import Studio
from corpora.errors import UserError
from tests.backend.requests import CONFIG, marked, region
from tests.deployment.machines import opened, working
from tests.e2e.relay import relay
from tests.processes import eventually

TEXT = "She had asthma and gout."


def test_worker_retries_while_label_studio_fails_and_status_says_why(demo, studio, curaloop):
    project = studio.new_project()
    [task] = studio.add_tasks(project, [TEXT])
    curaloop.run("sync", "--project", project)
    studio.submit(task, [region(TEXT, "gout", "Disease")])
    with relay(demo.url, fault="down") as between, opened(curaloop) as store:
        curaloop.settings |= {"label_studio_url": between.url, "label_studio_timeout": 5}

        def warnings():
            return " ".join(status(store).projects[0].warnings)

        with working(curaloop):
            eventually(lambda: "Check that it is running" in warnings())
            for fault, words in (
                ("slow", "timed out"),
                ((502, {}), "HTTP 502"),
                ((401, {}), "refused the token"),
            ):
                between.fault = fault
                projects.request_sync(store, projects.find(store, project))
                eventually(lambda words=words: words in warnings())
            assert "refused the token" in curaloop.run("status").stdout
            between.fault = None
            eventually(lambda: warnings() == "", seconds=300)
    assert [d["text"] for d in curaloop.exported(project, "--no-sync")[:1]] == [TEXT]
    assert demo.token not in (curaloop.home / "worker.log").read_text()


def test_expired_token_shows_in_status(studio, curaloop):
    project = studio.new_project([TEXT])
    curaloop.run("sync", "--project", project)
    parts = (b'{"alg":"HS256"}', b'{"token_type":"refresh","exp":1}', b"made-up")
    curaloop.settings["label_studio_token"] = b".".join(
        urlsafe_b64encode(p).rstrip(b"=") for p in parts
    ).decode()
    with working(curaloop):
        eventually(lambda: "refused the token" in curaloop.run("status").stdout)


def test_correction_refused_on_a_full_disk_is_recovered_by_sync(studio, curaloop):
    project = studio.new_project()
    [task] = studio.add_tasks(project, [TEXT])
    with curaloop.serving("--no-worker") as server:
        studio.call("POST", "ml/", {"project": project, "url": curaloop.url, "title": "Curaloop"})
        limits = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
        studio.submit(task, [region(TEXT, "gout", "Disease")])
        refused = 'route="/webhook",status="503"'
        eventually(lambda: refused in httpx.get(f"{curaloop.url}/metrics", timeout=60).text)
    assert curaloop.json("sync")["projects"][0]["stored"] == 1
    assert curaloop.exported(project, "--no-sync")[0]["spans"][0]["start"] == TEXT.index("gout")


def test_uploaded_file_is_read_and_an_address_elsewhere_is_not(demo, studio, curaloop):
    project = studio.new_project(config=CONFIG.replace('value="$text"', 'value="$text" valueType="url"'))
    upload = {"file": ("note.txt", TEXT.encode())}
    [upload_id] = studio.http.post(
        f"/api/projects/{project}/import", files=upload, params={"commit_to_project": "false"}
    ).json()["file_upload_ids"]
    studio.call(
        "POST", f"projects/{project}/reimport", {"file_upload_ids": [upload_id], "files_as_tasks_list": False}
    )
    with relay(demo.url) as elsewhere, curaloop.serving("--no-worker"):
        address = studio.tasks(project)[0]["data"]["text"]
        studio.add_tasks(project, [elsewhere.url + address])
        curaloop.run("connect", "--project", project)
        own, foreign = studio.tasks(project)
    assert ("asthma", "Disease") in marked(own["predictions"][0]["result"])
    assert (foreign["predictions"], elsewhere.paths) == ([], [])


@pytest.mark.parametrize("presign", [True, False])
def test_text_in_the_projects_cloud_storage_is_read(studio, curaloop, s3, presign):
    import s3fs

    endpoint, key, secret = s3.values()
    name = f"curaloop/texts/note-{presign}.txt"
    s3fs.S3FileSystem(endpoint_url=endpoint, key=key, secret=secret).pipe(name, TEXT.encode())
    project = studio.new_project(config=CONFIG.replace('value="$text"', 'value="$text" valueType="url"'))
    access = {"aws_access_key_id": key, "aws_secret_access_key": secret, "region_name": "us-east-1"}
    storage = {"bucket": "curaloop", "prefix": "texts", "s3_endpoint": endpoint, "presign": presign}
    studio.call("POST", "storages/s3/", {"project": project, "use_blob_urls": True, **storage, **access})
    [task] = studio.add_tasks(project, [f"s3://{name}"])
    with curaloop.serving("--no-worker"):
        curaloop.run("connect", "--project", project)
        assert ("asthma", "Disease") in marked(studio.tasks(project)[0]["predictions"][0]["result"])
        studio.submit(task, [region(TEXT, "gout", "Disease")])
    [exported] = curaloop.exported(project)
    assert (exported["text"], exported["spans"][0]["start"]) == (TEXT, TEXT.index("gout"))


def test_token_follows_no_redirect_and_no_disguised_address():
    with (
        relay(None, fault=(200, {})) as elsewhere,
        relay(None, fault=(302, {"Location": f"{elsewhere.url}/data/a.txt"})) as own,
        Studio(Settings(label_studio_url=own.url, label_studio_token="made-up")) as api,
    ):
        host = elsewhere.url.removeprefix("http://")
        for address in (
            f"//{host}/data/a",
            f"{own.url}@{host}/data/a",
            "/api/users",
            "/data/../api/users",
            "/data/%2e%2e/api/users",
        ):
            with pytest.raises(UserError, match="not a file of"):
                api.read_file(address, 1)
        with pytest.raises(UserError, match="HTTP 302"):
            api.read_file("/data/a.txt", 1)
        with pytest.raises(UserError, match="HTTP 302"):
            api.project(1)
    assert (len(own.paths), elsewhere.paths) == (2, [])
