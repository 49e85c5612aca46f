import pytest
from lxml import html

from backend.loop.projects import configure
from backend.loop.vocabularies import project_vocabularies
from backend.loop.vocabularies.branch_offers import branch_offers, offer_for
from corpora import Document
from corpora.errors import UserError
from tests.backend.curators import linked, written
from tests.backend.requests import CONCEPTS, config_with

TEXT = "The liver, the femur and nerve cells."
LIVER, FEMUR, NEURONS = "MESH:D008099", "MESH:D005269", "MESH:D009474"


@pytest.fixture
def project(project):
    project.config = config_with("Site", "Disease", extra=CONCEPTS)
    project.setup()
    return project


def suggested(suggester, project, vocabulary):
    configure(project.store, project.stored, {"vocabulary": vocabulary})
    return written(next(suggester.pipeline(project.stored).suggest([Document(TEXT)])))


def test_a_branch_marks_and_links_its_own_names_and_no_others(suggester, project):
    everything = [f"liver/Site={LIVER}", f"femur/Site={FEMUR}", f"nerve cells/Site={NEURONS}"]
    assert suggested(suggester, project, "Site=mesh/A") == everything
    assert suggested(suggester, project, "Site=MeSH/a11.671") == everything[2:]
    # "Bone and Bones" is among the tissues, and the femur lies below it only in another branch.
    assert suggested(suggester, project, "Site=mesh/A10") == []
    assert suggested(suggester, project, ["Site=mesh/A02", "Site=mesh/A03"]) == everything[:2]
    assert suggested(suggester, project, "Site=none") == []


def test_a_branch_of_diseases_narrows_the_search_and_keeps_the_other_ids_known(project, store):
    configure(store, project.stored, {"vocabulary": "Disease=mesh/C04"})
    own = project_vocabularies(store, project.stored).of("Disease")
    assert (own.named("melanoma"), own.named("asthma")) == (("MESH:D008545",), ())
    assert own.status("MESH:D001249") == "known"


@pytest.mark.parametrize(
    "typed", ["Site=mesh/A99", "Site=mesh/Q", "Site=mesh", "Site=mesh/A1", "Disease=mesh/C99"]
)
def test_a_branch_that_mesh_lacks_is_refused(project, store, typed):
    with pytest.raises(UserError, match="tree number"):
        configure(store, project.stored, {"vocabulary": typed})


@pytest.mark.parametrize(
    ("label", "terms", "number"),
    [
        ("Anatomy", "", "A"),
        ("BODY_PART", "", "A"),
        ("CellType", "", "A11"),
        ("Tissues", "", "A10"),
        ("Dosage", "", None),
        ("Site", "liver,livers,Liver,kidney", None),
        ("Site", "liver,kidney,femur,left upper lobe", "A"),
        ("Site", "liver,colon,stomach,pancreas,ileum", "A03"),
        ("Site", "liver,kidney,heart,asthma,aspirin,mice", None),
        ("Cell", "cytoplasm,ribosomes,cilia", "A11"),
        ("Plant", "hospital,pharmacy,nursing homes,laboratories", "N"),
    ],
)
def test_the_name_or_the_marks_point_to_a_branch(label, terms, number):
    offer = offer_for(label, terms.split(",") if terms else [])
    assert (offer and offer.branch.number) == number


def press(client, address, words):
    [button] = html.fromstring(client.get(address).data).xpath("//button[.=$words]", words=words)
    form = button.getparent()
    pressed = {button.get("name"): button.get("value")} if button.get("name") else {}
    return client.post(form.action, data=dict(form.form_values()) | pressed, follow_redirects=True)


@pytest.mark.parametrize(("words", "marks"), [("Use it for Site", 3), ("No, thanks", 0)])
def test_the_dashboard_offers_it_until_the_lead_answers(client, project, words, marks):
    assert "has no vocabulary" not in client.get("/projects/1").text
    project.annotate("Heart, lung and skin.", ("Heart", "Site"), ("lung", "Site"), ("skin", "Site"))
    assert "has no vocabulary" in client.get("/projects/1/terms").text
    answered = press(client, "/projects/1", words)
    assert answered.status_code == 200 and "has no vocabulary" not in answered.text
    assert len(project.suggested(TEXT)) == marks


def test_a_label_whose_curators_type_other_ids_is_offered_nothing(project, store):
    project.config = config_with("Anatomy", extra=CONCEPTS)
    project.setup()
    assert len(branch_offers(store, project.stored)) == 1
    project.submit(project.add(TEXT), linked(TEXT, "liver", "Anatomy", "UBERON:0002107"))
    assert branch_offers(store, project.stored) == []
