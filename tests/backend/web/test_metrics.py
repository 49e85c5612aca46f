from prometheus_client.parser import text_string_to_metric_families

from model.card import starter_version


def test_metrics_count_requests_by_route_and_show_each_project(client, project):
    project.annotate("Gout is painful.", ("Gout", "Disease"))
    client.get("/a-path-of-the-callers-choice")
    client.get("/versions", headers={"Origin": "http://127.0.0.1:8000"})
    response = client.get("/metrics")
    assert response.mimetype == "text/plain"
    found = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
    }
    assert {
        ("curaloop_requests_total", "/webhook", "200"): 1,
        ("curaloop_requests_total", "other", "404"): 1,
        ("curaloop_requests_total", "/versions", "403"): 1,
        ("curaloop_request_seconds_count", "/webhook"): 1,
        ("curaloop_annotations", "reviewed", "1"): 1,
        ("curaloop_new_corrections", "1"): 1,
        ("curaloop_model_info", "1", starter_version()): 1,
        ("curaloop_database_up",): 1,
        ("curaloop_workers",): 0,
    }.items() <= found.items()
