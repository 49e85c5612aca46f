import pytest

from corpora.errors import UserError

ARTICLE = """<article xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:mml="http://www.w3.org/1998/Math/MathML">
<front><journal-meta><journal-title-group><journal-title>Joints</journal-title></journal-title-group></journal-meta>
<article-meta><article-id pub-id-type="pmc">77</article-id><article-id pub-id-type="pmid">11</article-id>
<title-group><article-title>Gout in <italic>bakers</italic><xref ref-type="fn" rid="n"/></article-title>
<subtitle>a cohort</subtitle></title-group>
<pub-date><year>2020</year></pub-date>
<permissions><license><license-p>See <ext-link xlink:href="https://example.org/by">this</ext-link>.</license-p>
</license></permissions>
<abstract><sec><title>Aim</title><p>To see.</p></sec></abstract></article-meta></front>
<body><p>An opening
   without a title.</p>
<sec><label>1</label><title>Methods</title>
 <sec><title>Genes</title><p>We typed BRCA1<sup><xref ref-type="bibr">2</xref>,<xref ref-type="bibr">3</xref></sup> in
  <fig><label>Figure 1.</label><caption><title>Urate.</title><p>By year.</p></caption><graphic/></fig> all
  [<xref ref-type="bibr">4</xref>]:<list><list-item><p>men</p></list-item><list-item><p>women</p></list-item></list>
  and no others<fn><p>A footnote.</p></fn>.</p></sec>
 <table-wrap><label>Table 1</label><caption><p>Doses.</p></caption><table><tr><td>cell</td></tr></table></table-wrap>
</sec>
<sec><title>References</title><ref-list><ref><mixed-citation>Scurvy.</mixed-citation></ref></ref-list></sec></body>
<back><ack><p>Thanks.</p></ack><app-group><app><p>More.</p></app></app-group>
<ref-list><ref><mixed-citation>Scurvy.</mixed-citation></ref></ref-list></back>
<floats-group><fig><caption><p>A late figure.</p></caption></fig></floats-group>
<sub-article><body><p>A review.</p></body></sub-article></article>"""


def paragraph(xml):
    return f'<article xmlns:m="http://www.w3.org/1998/Math/MathML"><body><p>{xml}</p></body></article>'


def test_article_is_read_as_titled_passages_with_captions_and_without_references(load):
    [article] = load(ARTICLE)
    assert [(p.type, *p.attributes.values(), article.text[p.start : p.end]) for p in article.passages] == [
        ("title", "Gout in bakers: a cohort"),
        ("heading", "Abstract", "Abstract"),
        ("heading", "Abstract", "Aim", "Aim"),
        ("abstract", "Abstract", "Aim", "To see."),
        ("paragraph", "An opening without a title."),
        ("heading", "Methods", "Methods"),
        ("heading", "Methods", "Genes", "Genes"),
        ("paragraph", "Methods", "Genes", "We typed BRCA1 [2,3] in all [4]:"),
        ("paragraph", "Methods", "Genes", "men"),
        ("paragraph", "Methods", "Genes", "women"),
        ("paragraph", "Methods", "Genes", "and no others."),
        ("caption", "Methods", "Genes", "Figure 1. Urate. By year."),
        ("caption", "Methods", "Table 1. Doses."),
        ("heading", "Appendix", "Appendix"),
        ("paragraph", "Appendix", "More."),
        ("caption", "Figures and tables", "A late figure."),
    ]
    assert article.id == "11"
    assert article.meta == {
        "journal": "Joints",
        "year": "2020",
        "pmcid": "PMC77",
        "licence": "https://example.org/by",
        "full_text": True,
    }


def test_set_namespace_and_line_ends_change_nothing(load):
    [article] = load(ARTICLE)
    in_namespace = ARTICLE.replace(
        "<article ", '<article xmlns="https://jats.nlm.nih.gov/ns/archiving/1.3/" '
    )
    articles = f'<pmc-articleset>{ARTICLE}<error id="1">Not available</error>{in_namespace}</pmc-articleset>'
    assert load(articles.replace("\n", "\r\n")) == [article, article]


def test_withheld_body_is_named(load, warnings):
    [article] = load(ARTICLE[: ARTICLE.index("<body>")] + "</article>")
    assert "full_text" not in article.meta
    assert "article 11 has no body" in warnings[0]


def test_article_that_is_cut_short_is_refused(load):
    with pytest.raises(UserError, match="cut short"):
        load(ARTICLE[:-40])


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (
            "50 x 10<sup>9</sup>/L, 10<sup>−3</sup>, 2<sup>-ΔCt</sup>, 2<sup>n</sup>",
            "50 x 10^9/L, 10^−3, 2^-ΔCt, 2^n",
        ),
        (
            "<italic>10</italic><sup><italic>6</italic></sup> and 10<italic><sup>6</sup></italic>",
            "10^6 and 10^6",
        ),
        (
            "Ca<sup>2+</sup>, CO<sub>2</sub>, CD4<sup>+</sup>, p53<sup>-/-</sup>, 1<sup>st</sup>",
            "Ca2+, CO2, CD4+, p53-/-, 1st",
        ),
        (
            'gout<xref ref-type="bibr">1</xref>, IL6<xref ref-type="bibr"><sup>2</sup></xref>',
            "gout [1], IL6 [2]",
        ),
        (
            'BRCA1<xref ref-type="bibr">12</xref> (<xref ref-type="bibr">Li, 2020</xref>)',
            "BRCA1 [12] (Li, 2020)",
        ),
        ("<m:math>\n<m:msup>\n<m:mn>10</m:mn>\n<m:mn>9</m:mn>\n</m:msup>\n</m:math> cells", "10^9 cells"),
        (
            "<alternatives><tex-math>x</tex-math><m:math><m:mfrac><m:mn>1</m:mn><m:mrow><m:mi>n</m:mi><m:mo>+</m:mo>"
            "<m:mn>2</m:mn></m:mrow></m:mfrac><m:annotation>x</m:annotation></m:math></alternatives>",
            "1/(n+2)",
        ),
        (r"<tex-math>\documentclass{minimal}\begin{document}$$\alpha$$\end{document}</tex-math>", r"\alpha"),
    ],
)
def test_raised_and_lowered_text_keeps_its_meaning(load, xml, text):
    assert load(paragraph(xml))[0].text == text
