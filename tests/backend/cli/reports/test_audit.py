import json


def test_finding_is_dismissed_and_restored_by_its_id(run, project):
    def audit(*options):
        return json.loads(run("audit", "--project", 1, "--no-model", "--json", *options).stdout)["findings"]

    project.annotate("It was a blorpitis case.", ("blorp", "Disease"))
    [finding] = audit()
    assert finding["id"] in run("audit", "--project", 1, "--no-model").stdout
    assert audit("--dismiss", finding["id"]) == []
    assert audit("--dismissed") == [finding]
    assert audit("--restore", finding["id"]) == [finding]
