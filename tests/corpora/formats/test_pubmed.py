XML = """<?xml version="1.0" ?>
<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID Version="1">11</PMID><Article>
<Journal><JournalIssue><PubDate><Year>2020</Year></PubDate></JournalIssue><Title>Joints</Title></Journal>
<ArticleTitle>Gout and <i>E. coli</i> &amp; &#x3b2;-cells.</ArticleTitle>
<Abstract><AbstractText Label="AIM">To see.</AbstractText>
<AbstractText Label="RESULTS">We saw.</AbstractText></Abstract>
</Article><CommentsCorrectionsList><CommentsCorrections><PMID>99</PMID></CommentsCorrections></CommentsCorrectionsList>
</MedlineCitation></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>12</PMID><Book><BookTitle>Asthma.</BookTitle></Book></BookDocument>
</PubmedBookArticle>
</PubmedArticleSet>"""

NBIB = (
    "\r\nPMID- 11\r\nDP  - 2020 Jan\r\nTI  - Gout and E. coli & \r\n      β-cells.\r\n"
    "AB  - AIM: To see. RESULTS:\r\n      We saw.\r\nJT  - Joints\r\n\r\nPMID- 12\r\nBTI - Asthma.\r\n"
)


def test_xml_and_nbib_give_the_same_documents(load):
    article, book = load(XML)
    assert (article.id, article.text) == ("11", "Gout and E. coli & β-cells. AIM: To see. RESULTS: We saw.")
    assert [passage.type for passage in article.passages] == ["title", "abstract"]
    assert article.meta == {"journal": "Joints", "year": "2020"}
    assert (book.id, book.text) == ("12", "Asthma.")
    assert load(NBIB) == [article, book]


def test_exponents_other_abstracts_vernacular_titles_and_retractions(load):
    xml = """<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>13</PMID><Article>
    <ArticleTitle>[Not Available].</ArticleTitle><VernacularTitle>La goutte.</VernacularTitle></Article>
    <CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn"/></CommentsCorrectionsList>
    <OtherAbstract Language="fre"><AbstractText>Des plaquettes.</AbstractText></OtherAbstract>
    <OtherAbstract Language="eng"><AbstractText>Platelets at 10<sup>9</sup>/L.</AbstractText></OtherAbstract>
    </MedlineCitation></PubmedArticle></PubmedArticleSet>"""
    nbib = "PMID- 13\nTI  - [Not Available].\nTT  - La goutte.\nOAB - Platelets at 10^9/L.\n"
    nbib += "PT  - Retracted Publication\n"
    [article] = load(xml)
    assert (article.text, article.meta) == ("La goutte. Platelets at 10^9/L.", {"retracted": True})
    assert load(nbib) == [article]


def test_other_abstract_does_not_join_the_main_one(load):
    other = "<OtherAbstract><AbstractText>In plain words.</AbstractText></OtherAbstract></MedlineCitation>"
    assert load(XML.replace("</MedlineCitation>", other)) == load(XML)


def test_deleted_citations_are_named_and_are_no_documents(load, warnings):
    deleted = "<DeleteCitation><PMID>5</PMID><PMID>6</PMID></DeleteCitation></PubmedArticleSet>"
    assert [document.id for document in load(XML.replace("</PubmedArticleSet>", deleted))] == ["11", "12"]
    assert warnings[0].endswith("5, 6.")
