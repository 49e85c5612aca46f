"""The pairs that the page ticks and lists."""

from corpora.relations import entity_relations
from tests.backend.lines import ASPIRIN, ASTHMA


def test_mention_with_no_id_is_ticked_saved_and_exported_by_its_term(open_tab, studio):
    tab = open_tab("Zorbafenib-induced asthma was seen in ten.")
    wanted = [("CID", "Chemical “zorbafenib”", ASTHMA)]
    for pairs in (tab.relations, tab.task["ranking"]):
        assert [(pair["type"], pair["first"], pair["second"]) for pair in pairs] == wanted
    tab.submit()
    [document] = studio.project.exported()
    assert [(pair.type, pair.first, pair.second) for pair in entity_relations(document).pairs] == [
        ("CID", "“zorbafenib”", ASTHMA)
    ]


def test_denied_pair_is_not_ticked(open_tab):
    tab = open_tab("Aspirin caused asthma, but aspirin did not cause gout.")
    assert [(pair["first"], pair["second"]) for pair in tab.relations] == [(ASPIRIN, ASTHMA)]
