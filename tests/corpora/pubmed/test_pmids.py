import pytest

from corpora.errors import UserError
from corpora.pubmed.pmids import read_pmids


@pytest.fixture
def listed(tmp_path):
    def listed(content):
        path = tmp_path / "ids.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_pmids(path)

    return listed


@pytest.mark.parametrize(
    "content",
    [
        "31452104\n90000002\n",
        "\ufeff31452104\r\n\r\n 90000002 \r\n31452104",
        "31452104\r90000002",
        "31452104, 90000002",
        '"31,452,104"\n90 000 002',
        "PMIDs: 31452104; 90000002",
        "Gout papers of 2024\n\npmid\n31452104.0\n90000002.0",
        "2024 gout papers\n31452104\n90000002",
        "PMID: 31452104\nPMID:90000002  # the cohort",
        "https://pubmed.ncbi.nlm.nih.gov/31452104/\nwww.ncbi.nlm.nih.gov/pubmed/90000002",
        '["31452104", "90000002"]',
        '\ufeff"PMID","Title","Year"\n"31452104","Gout,\nin 12 men",2019\n,,\n90000002,Asthma,2020\n',
        "My papers;;\nYear;PubMed ID;Title\n2019;31452104;Gout\n2020;90000002;Asthma\n",
    ],
)
def test_lists_as_people_save_them_agree(listed, content):
    assert listed(content) == ["31452104", "90000002"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("31452104\nPMC7096066", "line 2: 'PMC7096066' is not a PMID"),
        ("PMC7096066\n31452104", "line 1: 'PMC7096066' is not a PMID"),
        ("31452104\n3.14521E+07", "line 2: '3.14521E.07' is not a PMID"),
        ("31452104 Gout\n90000002", "line 1: 'Gout' is not a PMID"),
        ("31452104,2019\n90000002,2020\n10.1000/1,2021", "line 3"),
        ("Title,PMID\nGout,31452104\nAsthma,n/a", "line 3: 'n/a'"),
        ("PMID\n", "no PMIDs"),
        ("31452104\n90000002\n".encode("utf-16"), "--encoding"),
    ],
)
def test_what_is_no_pmid_is_named(listed, content, message):
    with pytest.raises(UserError, match=message):
        listed(content)
