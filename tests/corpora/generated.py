"""Generated documents, with astral characters, CRLF, nesting and fragments."""

from dataclasses import replace

from hypothesis import strategies as st

from corpora.document import Candidate, Document, Passage, Relation, Span

PIECES = [
    *("asthma", "β-blocker", "é", "e\u0301", "😷", "𝛼", "病", "5", "O", "#", "-DOCSTART-", "<dis>"),
    *(" ", " ", " ", "  ", "\r\n", "\n", "\r", "\t", "\u00a0", "\u2028", "\x0c", "\x00", "\ufeff"),
    *(".", "|", "|t|", "<", "&", '"', "\\n", "]]>"),
]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=25).map("".join)
ids = st.sampled_from(
    [
        "1",
        "doc 2",
        "../../up",
        "/etc/x",
        "README",
        "a|b",
        "a|t|b",
        "#1",
        '{"a',
        "😷",
        "A%41",
        "CON",
        ".",
        "x.ann",
    ]
)
values = st.sampled_from(["Modifier", "two words", "a\r\nb", "", True, 3, None, ["x", "y"], {"deep": [1.5]}])
attributes = st.dictionaries(
    st.sampled_from(["type", "note", "parts", "id", "text", "pmid", "kind"]), values, max_size=2
)
concepts = st.lists(
    st.sampled_from(["MESH:D001249", "D003920", "OMIM:125853", "a b", "x+y"]), max_size=2, unique=True
)


@st.composite
def spans(draw, length, labels):
    cuts = sorted(draw(st.sets(st.integers(0, length), min_size=2, max_size=5)))
    fragments = tuple(zip(cuts[::2], cuts[1::2], strict=False))
    return Span(
        fragments[0][0],
        fragments[-1][1],
        draw(st.sampled_from(labels)),
        fragments=fragments if len(fragments) > 1 else (),
        concepts=tuple(draw(concepts)),
        candidates=draw(st.sampled_from([(), (Candidate("MESH:D001249", "Asthma", 0.5),)])),
        score=draw(st.sampled_from([None, None, 0.25, 7.0])),
        attributes=draw(attributes),
        provenance=draw(st.sampled_from([{}, {"model": "v1"}])),
    )


@st.composite
def documents(draw, labels=("Disease", "Adverse effect", "Disability", "Scope")):
    text = draw(texts)
    marked = draw(
        st.lists(spans(len(text), labels), max_size=4, unique_by=lambda s: (s.start, s.end, s.label))
    )
    marked = tuple(replace(span, id=f"T{number}") for number, span in enumerate(marked, 1))
    cut = draw(st.integers(0, len(text) - 1))
    layouts = [
        (),
        (Passage(0, cut, "title"), Passage(cut + 1, len(text), "abstract")),
        (Passage(cut, len(text)),),
    ]
    relations = [Relation("CID", ("D1", "D2"), id="R9")]
    if len(marked) > 1:
        relations.append(Relation("causes", ("T1", "T2"), drawn=True, id="R1", attributes=draw(attributes)))
    return Document(
        text,
        id=draw(ids),
        spans=marked,
        labels=draw(st.sampled_from([None, labels])),
        split=draw(st.sampled_from([None, "dev"])),
        passages=draw(st.sampled_from(layouts)),
        relations=tuple(relations[draw(st.integers(0, 2)) :]),
        meta=draw(attributes),
    )
