"""Term memory as a curator meets it: through submissions and the next prediction."""

from backend.loop import projects
from backend.reports.known_terms import list_terms
from tests.backend.requests import FakeProject, config_with, region

ASTHMA = "Patients given aspirin developed asthma."
GENES = config_with("Disease", "Chemical", "Locus")


def test_added_term_is_found_at_once_under_a_label_no_model_knows(client, store):
    project = FakeProject(client, store, config=GENES)
    project.correct("We cloned the sonic hedgehog locus.", add=[("sonic hedgehog", "Locus")])
    assert project.suggested("Sonic  hedgehog is no supersonic hedgehog.") == [("Sonic  hedgehog", "Locus")]


def test_rejected_term_stops_being_suggested(project):
    project.correct(ASTHMA, remove=["aspirin"])
    assert project.suggested("Children given aspirin developed asthma.") == [("asthma", "Disease")]


def test_longer_boundary_is_followed_and_the_short_term_survives(project):
    project.correct("They had summer asthma.", remove=["asthma"], add=[("summer asthma", "Disease")])
    assert project.suggested("He had summer asthma, and she had asthma.") == [
        ("summer asthma", "Disease"),
        ("asthma", "Disease"),
    ]


def test_shorter_boundary_is_followed(project):
    text = "Women with breast cancer were studied."
    project.correct(text, remove=["breast cancer"], add=[("cancer", "Disease")])
    assert project.suggested(text) == [("cancer", "Disease")]
    assert project.suggested("Men with prostate cancer were studied.") == [("prostate cancer", "Disease")]


def test_changed_label_is_followed(project):
    project.correct(ASTHMA, remove=["aspirin"], add=[("aspirin", "Disease")])
    assert project.suggested(ASTHMA) == [("aspirin", "Disease"), ("asthma", "Disease")]


def test_one_slip_does_not_outweigh_earlier_work(project):
    for _ in range(3):
        project.correct(ASTHMA)
    project.correct(ASTHMA, remove=["asthma"])
    assert ("asthma", "Disease") in project.suggested(ASTHMA)


def test_word_mostly_left_unmarked_is_not_learned(project):
    project.annotate("A cold in the cold room on a cold day with cold hands.", ("cold", "Chemical"))
    assert ("cold", "Chemical") not in project.suggested("The cold room.")


def test_slip_is_undone_by_rejecting_it_once(project):
    project.annotate("The room.", ("room", "Disease"))
    project.correct("Another room.", remove=["room"])
    assert project.suggested("A third room.") == []


def test_short_form_keeps_its_case_and_its_meaning(client, store):
    project = FakeProject(client, store, config=config_with("Locus"))
    project.annotate("The amber sequence (AS) was read.", ("amber sequence", "Locus"), ("AS", "Locus"))
    assert project.suggested("We read AS as planned.") == [("AS", "Locus")]
    assert project.suggested("An annual survey (AS) was sent. The AS came back.") == []
    assert [words for words, _ in project.suggested("One amber sequence (ASeq). The ASeq.")] == [
        "amber sequence",
        "ASeq",
        "ASeq",
    ]


def test_edited_annotation_takes_its_lesson_back(project):
    task = project.add("The room.")
    annotation = project.submit(task, [region("The room.", "room", "Disease")])
    assert project.suggested("A room.") == [("room", "Disease")]
    project.submit(task, [], id=annotation, action="ANNOTATION_UPDATED")
    assert project.suggested("A room.") == []


def test_deleted_annotation_takes_its_lesson_back(project):
    annotation = project.correct(ASTHMA, remove=["aspirin"])
    project.delete(annotation)
    assert ("aspirin", "Chemical") in project.suggested(ASTHMA)


def test_skip_teaches_nothing(project):
    project.correct(ASTHMA, remove=["aspirin"], was_cancelled=True)
    assert ("aspirin", "Chemical") in project.suggested(ASTHMA)


def test_nothing_crosses_between_projects(client, store, project):
    project.correct(ASTHMA, remove=["aspirin"], add=[("Patients", "Disease")])
    assert FakeProject(client, store, id=2).suggested(ASTHMA) == [
        ("aspirin", "Chemical"),
        ("asthma", "Disease"),
    ]


def test_memory_can_be_turned_off_for_a_label(project, store):
    project.correct(ASTHMA, remove=["aspirin", "asthma"])
    projects.configure(store, project.stored, {"no_memory": ["chemical"]})
    assert project.suggested(ASTHMA) == [("aspirin", "Chemical")]


def test_negation_and_scope_are_suggested_only_around_a_disability(client, store):
    project = FakeProject(client, store, config=config_with("Disability", "Negation", "Scope"))
    marks = ("without deafness", "Scope"), ("without", "Negation"), ("deafness", "Disability")
    project.annotate("Children without deafness.", *marks)
    assert project.suggested("Children without siblings.") == []
    assert set(project.suggested("Adults without deafness.")) == set(marks)
    assert [known.term for known in list_terms(store, project.stored)] == ["deafness"]
