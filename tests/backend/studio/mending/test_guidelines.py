"""A mend of all occurrences, a pin and a block are guidelines, which suggestions, training and the audit follow."""

from dataclasses import replace

from backend.domain.mends import Guideline, Rule
from backend.loop.memory import rulings
from backend.loop.mending import orders
from backend.loop.mending.planning import Scope
from backend.loop.mending.rules import Guidelines
from backend.loop.training.candidates import as_guided
from backend.loop.training.sources import linked
from backend.reports.audit import find_mistakes
from backend.reports.mends import list_guidelines
from corpora import Document, Span
from corpora.document import Relation
from tests.backend.curators import written
from tests.backend.lines import ASPIRIN, ASTHMA, FEVER, GOUT, pairs
from tests.backend.page import Tab

TEXT = "Aspirin caused asthma and gout."
SPANS = (
    Span(0, 7, "Chemical", concepts=(ASPIRIN,)),
    Span(15, 21, "Disease", concepts=("D001249",)),
    Span(26, 30, "Disease", concepts=(GOUT,)),
)


def listed(studio):
    found = list_guidelines(studio.project.store, studio.project.stored)
    return [f"{one.words} {one.guideline.note}".strip() for one in found]


def suggested(suggester, studio, text):
    return written(next(suggester.pipeline(studio.project.stored).suggest([Document(text)])))


def test_suggestions_follow_a_guideline_until_it_is_undone_or_lifted(suggester, studio, lead):
    studio.save(TEXT, f"asthma={ASTHMA}", f"gout={GOUT}", f"Aspirin/Chemical={ASPIRIN}")
    text = "Bronchial asthma and gout were treated with aspirin."
    before = suggested(suggester, studio, text)
    assert before == [f"Bronchial asthma={ASTHMA}", f"gout={GOUT}", f"aspirin/Chemical={ASPIRIN}"]
    lead.mend("relink", concept=ASTHMA, to_concept=FEVER)
    removal = lead.mend("remove", "gout", note="Too vague.")
    assert suggested(suggester, studio, text) == [f"Bronchial asthma={FEVER}", before[2]]
    assert listed(studio) == [
        f"Give {FEVER} to a mention, in place of {ASTHMA}.",
        "Do not mark “gout”. Too vague.",
    ]
    lead.undo(removal.mend)
    [relinking] = list_guidelines(lead.store, studio.project.stored)
    orders.lift(lead.store, studio.project.stored, relinking.ids)
    assert (suggested(suggester, studio, text), listed(studio)) == (before, [])


def test_relabelled_suggestion_is_linked_under_its_new_label(suggester, studio, lead):
    studio.project.setup()
    lead.mend("relabel", "aspirin", to_label="Disease", to_concept=FEVER)
    lead.mend("relabel", "gout", to_label="Chemical")
    assert suggested(suggester, studio, TEXT) == [f"Aspirin={FEVER}", f"asthma={ASTHMA}", "gout/Chemical"]


def test_curators_page_shows_the_guideline_that_a_mention_or_a_concept_breaks(suggester, studio, lead):
    studio.project.setup()
    lead.mend("remove", "gout", note="Too vague.")
    lead.mend("relink", label="Disease", concept=ASTHMA, to_concept=FEVER)
    tab = Tab(suggester, studio, studio.add(TEXT))
    tab.mark("gout", "Disease")
    assert [mention["guideline"].partition(": ")[2] for mention in tab.mentions] == [
        "",
        "",
        "Do not mark “gout” as Disease. Too vague.",
    ]
    breaks = {offer["concepts"][0]["id"]: bool(offer["guideline"]) for offer in tab.offers("asthma")}
    assert (breaks[FEVER], breaks[ASTHMA]) == (False, True)


def test_mend_of_chosen_lines_makes_no_guideline(studio, lead):
    tasks = [studio.save(f"{TEXT} {n}", "gout").task for n in range(2)]
    assert lead.mend("remove", "gout", scope=Scope(left_out={(tasks[0], 26, 30)})).mentions == 1
    assert listed(studio) == []


def test_undo_brings_back_the_pin_that_a_mend_replaced_and_leaves_an_earlier_block(studio, lead):
    studio.save(TEXT, "gout", "asthma")
    project = studio.project.stored
    rulings.pin(lead.store, project, "gout", "Disease")
    rulings.block(lead.store, project, "asthma", "Disease")
    before = listed(studio)
    assert before == ["Mark “gout” as Disease.", "Do not mark “asthma” as Disease."]
    done = [lead.mend("remove", words, label="Disease") for words in ("Gout", "asthma")]
    assert listed(studio) == [before[1], "Do not mark “Gout” as Disease."]
    for one in done:
        lead.undo(one.mend)
    assert listed(studio) == before
    assert [term.ruling for term in rulings.lift(lead.store, project, "gout")] == [None]
    assert listed(studio) == before[1:]


def test_linked_corpus_is_learned_as_the_guidelines_have_it(studio, lead):
    studio.save(TEXT, f"asthma={ASTHMA}", f"gout={GOUT}")
    lead.mend("remove", "gout")
    lead.mend("relink", concept=ASTHMA, to_concept=FEVER)
    lead.mend("add", "caused", label="Chemical")
    relations = tuple(Relation("CID", (ASPIRIN, id)) for id in (ASTHMA, GOUT))
    both = Document(TEXT, spans=SPANS, relations=relations, labels=("Disease", "Chemical"))
    corpora = {"both": [both], "diseases": [Document(TEXT, spans=SPANS[1:], labels=("Disease",))]}
    project = studio.project.stored
    found = as_guided(lead.store, project, linked(lead.store, project, ()), corpora)
    assert written(found["both"][0]) == [f"Aspirin/Chemical={ASPIRIN}", "caused/Chemical", f"asthma={FEVER}"]
    assert pairs(found["both"][0]) == {("CID", ASPIRIN, FEVER)}
    assert written(found["diseases"][0]) == [f"asthma={FEVER}"]


def test_later_guideline_has_the_last_word():
    there, back = (
        Rule("relink", concept=GOUT, to_concepts=(FEVER,)),
        Rule("relink", concept=FEVER, to_concepts=(GOUT,)),
    )
    document, gone = Document(TEXT, spans=SPANS), Rule("remove", concept=GOUT)
    for rules in ([there, back], [gone, Rule("add", "gout", "Disease")]):
        assert Guidelines(map(Guideline, rules)).breaches(document) == []
        assert Guidelines(map(Guideline, rules[:1])).breaches(document)


def test_audit_holds_work_to_a_guideline_and_never_argues_with_it():
    marked, bare = Document(TEXT, spans=SPANS), Document(TEXT, spans=SPANS[:2])
    documents = {1: marked, 2: marked, 3: marked, 4: bare}
    predicted = {4: replace(marked, spans=tuple(replace(span, score=1.0) for span in SPANS))}

    def found(*rules):
        guidelines = Guidelines(Guideline(rule, note="Too vague.") for rule in rules)
        return find_mistakes(documents, predicted, term_labels=["Disease"], guidelines=guidelines)

    assert [(f.task_id, f.cure) for f in found()][:1] == [(4, Rule("add", "gout", "Disease"))]
    block = Rule("remove", "gout", "Disease")
    assert [(f.task_id, f.kinds, f.cure) for f in found(block)] == [
        (n, ("guideline",), block) for n in (1, 2, 3)
    ]
    assert found(block)[0].reasons == ("Guideline: Do not mark “gout” as Disease. Too vague.",)
