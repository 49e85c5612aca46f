"""A task that a real Label Studio has already served gets new suggestions when the project changes."""

from backend.domain.suggestions import version_of
from tests.backend.requests import CONCEPTS, config_with, marked
from tests.processes import Installation, eventually

TEXT = "Patients given aspirin developed asthma and broad thumbs."


def words(prediction):
    return [mention for mention, _ in marked(prediction["result"])]


def test_attached_by_hand_the_stream_asks_again_after_each_change(studio, tmp_path):
    curaloop = Installation(tmp_path / "home")
    project = studio.new_project(
        ["Patients given aspirin developed asthma."], config=config_with("Illness", "Chemical")
    )

    def served():
        [prediction] = studio.next_task(project)["predictions"]
        return words(prediction), prediction["model_version"]

    with curaloop.serving():
        studio.call("POST", "ml/", {"project": project, "url": curaloop.url, "title": "By hand"})
        first, version = served()
        assert (first, version) == (["aspirin"], version_of(version))
        curaloop.run("project", "set", project, "--map", "Illness=Disease")
        assert served() == (["aspirin", "asthma"], f"{version}+1")
        curaloop.run("terms", "block", "aspirin", "--project", project)
        assert served() == served() == (["asthma"], f"{version}+2")
    assert len(studio.tasks(project)[0]["predictions"]) == 3


def test_connected_the_stored_prediction_follows_a_vocabulary_and_a_pinned_concept(
    studio, curaloop, tmp_path
):
    (tmp_path / "signs.tsv").write_text(
        "id\tname\nSG:0001\tBroad thumb\nSG:0002\tPatient\nSG:0003\tWide digit\n"
    )
    project = studio.new_project([TEXT], config=config_with("Sign", extra=CONCEPTS))

    def boxes():
        [prediction] = studio.tasks(project)[0]["predictions"]
        return [item["value"]["text"][0] for item in prediction["result"] if item["type"] == "textarea"]

    with curaloop.serving():
        curaloop.run("connect", "--project", project, "--no-train")
        assert boxes() == []
        curaloop.run("dictionary", "import", tmp_path / "signs.tsv", "--name", "signs", "--label", "Sign")
        curaloop.run("project", "set", project, "--vocabulary", "Sign=signs")
        eventually(lambda: boxes() == ["SG:0002 (Patient)", "SG:0001 (Broad thumb)"])
        curaloop.run("terms", "block", "patients", "--project", project)
        curaloop.run("terms", "pin", "broad thumbs", "--project", project, "--concept", "wide digit")
        eventually(lambda: boxes() == ["SG:0003 (Wide digit)"])
