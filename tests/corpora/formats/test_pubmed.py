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
