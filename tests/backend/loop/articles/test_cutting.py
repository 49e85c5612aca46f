import re
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from backend.domain.sections import section_of
from backend.loop.articles.cutting import as_tasks
from backend.loop.articles.joining import join
from corpora import Document, Span
from corpora.document import Passage, Relation
from corpora.formats.label_studio.tasks import identify, read_data, write_data
from tests.backend.articles import CUT_AT, PARTS, article


def texts(document, cut_at):
    return [task.text for task in as_tasks(document, cut_at)]


def test_paragraphs_get_lines_of_their_own_and_an_abstract_stays_as_it_is():
    assert texts(article(), 0) == ["\n".join(text for *_, text in PARTS)]
    for document in (article(gap="\n\n"), article(PARTS[:2])):
        assert as_tasks(document, 0) == [document]
    assert as_tasks(article(PARTS[:2]), 10) == [article(PARTS[:2])]


def test_short_sections_share_a_task_and_a_long_one_is_cut_below_its_heading():
    def openings(cut_at):
        return [text.split()[0] for text in texts(article(), cut_at)]

    assert openings(1000) == ["Stiff"]
    assert openings(160) == ["Stiff", "Results"]
    assert openings(CUT_AT) == ["Stiff", "Methods", "Results"]
    assert openings(5) == ["Stiff", "Methods", "We", "Results"]


def test_plain_text_is_cut_at_its_lines():
    tasks = as_tasks(Document("One.\r\nTwo.\r\n\r\nThree, longer.\r\n"), 12)
    assert [task.text for task in tasks] == ["One.\r\nTwo.", "Three, longer."]
    assert tasks[0].id == tasks[1].id is not None


def test_section_borrows_the_definition_in_force_of_each_short_form_that_it_uses():
    more = [("paragraph", "Heart", "Old age matters. Aortic stenosis (AS) was rare. " + "So it goes. " * 3)]
    more += [
        ("paragraph", "End", "Few had AS, and none had GAS. " * 3),
        ("paragraph", "Last", "GAS only. " * 8),
    ]
    borrowed = [section_of(task).definitions for task in as_tasks(article(PARTS + more), CUT_AT)]
    assert borrowed == [(), (), (PARTS[1][2],), (), ("Aortic stenosis (AS) was rare.",), ()]


words = st.text("ab 🙂", max_size=12).map(str.strip)
parts = st.tuples(st.sampled_from(["heading", "paragraph", "caption"]), st.sampled_from("XY"), words)


@given(
    st.lists(parts, min_size=3, max_size=9), st.sampled_from([" ", "  ", "\n\n", " - "]), st.integers(0, 40)
)
def test_tasks_join_to_the_article(parts, gap, cut_at):
    whole = article(parts, gap=gap)
    spans = tuple(Span(*found.span(), "Disease") for found in re.finditer("[ab]+", whole.text))
    whole = replace(whole, spans=spans)
    sent = [
        replace(
            identify(read_data(write_data(task, ["text"]), ["text"]), id_field=None, fallback=None),
            spans=task.spans,
        )
        for task in as_tasks(whole, cut_at)
    ]
    joined = join([(section_of(task), task) for task in sent[::-1]]) if section_of(sent[0]) else sent[0]
    assert joined == whole


def test_ids_that_recur_are_told_apart_and_a_relation_of_concepts_counts_once():
    def marked(task):
        spans = (Span(0, 2, "Gene", id="1", concepts=("1",)), Span(3, 5, "Disease", id="2", concepts=("D1",)))
        relations = (Relation("Bind", ("1", "2"), drawn=True, id="R1"), Relation("Association", ("1", "D1")))
        return section_of(task), replace(task, spans=spans, relations=relations)

    joined = join([marked(task) for task in as_tasks(article(), 160)])
    assert [span.id for span in joined.spans] == ["1", "2", "1-s2", "2-s2"]
    assert [(r.id, *r.arguments) for r in joined.relations] == [
        ("R1", "1", "2"),
        (None, "1", "D1"),
        ("R1-s2", "1-s2", "2-s2"),
    ]


def test_sentences_of_bioc_follow_their_passage():
    whole = article()
    last = whole.passages[-1]
    last = Passage(
        last.start, last.end, attributes={**last.attributes, "sentences": [[last.start, last.end]]}
    )
    *_, task = as_tasks(replace(whole, passages=(*whole.passages[:-1], last)), CUT_AT)
    assert task.passages[-1].attributes["sentences"] == [[8, len(task.text)]]
