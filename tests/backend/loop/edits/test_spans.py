from hypothesis import given
from hypothesis import strategies as st

from backend.loop.edits.spans import compare
from corpora import Span

spans = st.lists(
    st.builds(
        lambda start, length, label: Span(start, start + length, label),
        st.integers(0, 30),
        st.integers(1, 8),
        st.sampled_from("AB"),
    ),
    unique=True,
    max_size=8,
)


def test_each_kind_of_edit_is_told_apart():
    suggested = [Span(0, 3, "A"), Span(5, 8, "A"), Span(10, 13, "A"), Span(15, 18, "A")]
    submitted = [Span(0, 3, "A"), Span(5, 8, "B"), Span(9, 13, "A"), Span(20, 23, "B")]
    found = [(edit.kind, (edit.suggested or edit.submitted).start) for edit in compare(suggested, submitted)]
    assert found == [("accepted", 0), ("relabelled", 5), ("moved", 10), ("removed", 15), ("added", 20)]


@given(spans, spans)
def test_every_span_is_in_exactly_one_edit(suggested, submitted):
    edits = compare(suggested, submitted)
    assert sorted((e.suggested for e in edits if e.suggested), key=repr) == sorted(suggested, key=repr)
    assert sorted((e.submitted for e in edits if e.submitted), key=repr) == sorted(submitted, key=repr)
    assert {e.submitted for e in edits if e.kind == "accepted"} == set(suggested) & set(submitted)
