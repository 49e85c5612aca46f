import pytest

from corpora import read
from corpora.errors import UserError

STRUCTURED = {
    "web page": "<!-- saved -->\n<HTML lang=en><p>Gout",
    "TEI": '<?xml version="1.0"?>\n<TEI><text>Gout</text></TEI>',
    "root is <trial>": '<?xml version="1.0"?><trial/>',
    "LaTeX": "% draft\n\\documentclass{article}",
    "OBO": "format-version: 1.2\n\n[Term]\nid: HP:1",
    "WebAnno": "#FORMAT=WebAnno TSV 3.3\n\n#Text=Gout\n1-1\t0-4\tGout\tDisease\n",
    "CoNLL-U": "# text = Gout\n1\tGout\tgout\tNOUN\t_\t_\t0\troot\t_\t_\n",
    "Python source": 'TRAIN_DATA = [\n ("Gout", {"entities": [(0, 4, "Disease")]}),\n]',
    "spaCy 2": '[{"id": 0, "paragraphs": []}]',
    "RefWorks": "RT Journal Article\nA1 Author, A\nT1 Gout\nYR 2021\n",
    "Summary": "1: Author A. Gout. J Ex. 2021;1:1. doi:\n10.1/x. PMID: 90000001.\n",
    "list of PMIDs": "PMID\r\n90000001\r\n90000002\r\n",
    "list of PMIDs, not": "90000001, 90000002; PMC1234567",
    "list of DOIs": "10.1000/a.1\nhttps://doi.org/10.1000/b\n",
}


@pytest.mark.parametrize("name", STRUCTURED)
def test_structured_file_is_refused_by_name_unless_text_is_asked_for(load, name):
    with pytest.raises(UserError, match=name):
        load(STRUCTURED[name], "input.txt")
    assert [document.text for document in load(STRUCTURED[name], format="text")] == [STRUCTURED[name]]


def test_in_a_folder_it_is_skipped_by_name(tmp_path, warnings):
    (tmp_path / "a.txt").write_text("Gout.")
    (tmp_path / "index.html").write_text("<p>Contents</p>")
    assert [document.id for document in read(tmp_path, warn=warnings.append)] == ["a"]
    assert "index.html was skipped: this is a web page" in warnings[0]


@pytest.mark.parametrize(
    "prose",
    [
        "PT INR was high.\nHR 80\nBP 120/80\n",
        "120\n135\n98\n",
        "Record number\n12345678\n",
        "@nurse, see bed 4 (gout, rash).",
        "1. Take allopurinol.\n\n2. Rest.\n\n3. Read this.\n\nPMID: 90000001\n",
        '["Gout", he said].',
        "Results\n\nID,Text\n1,High\n\nShe went home with colchicine.\n",
        "The patient has gout.\n\n| ID | Note |\n|---|---|\n| 1 | High |\n",
        "Gout\nid;text\n1;high\n" + "no fever\n" * 8,
        "Word order matters.\nBlood group O\n",
    ],
)
def test_prose_that_only_resembles_a_format_stays_whole(load, prose):
    assert [document.text for document in load(prose, "note.txt")] == [prose]
