import re

import pytest

from model.rules.scopes import Kind, find_scopes

LETTERS = {"N": Kind.NEGATED, "H": Kind.HEDGED, "O": Kind.OTHER, "U": Kind.UNCHANGED, "G": Kind.GRANTED}


def parse(marked):
    """A mention is in brackets, with the letters of the kinds that cover it: [fever/N]."""
    text, mentions = "", {}
    for before, words, letters in re.findall(r"([^[]*)(?:\[([^]/]+)/?(\w*)])?", marked):
        text += before + words
        if words:
            mentions[len(text) - len(words), len(text)] = Kind(sum(LETTERS[letter] for letter in letters))
    return text, mentions


ENGLISH = [
    "There was no evidence that [atorvastatin/N] induced [rhabdomyolysis/N].",
    "She had [ataxia] but no [seizures/N], [deafness/N] or [rash/N]. [Fever] followed.",
    "He had no [rash/N] and the [fever] was mild.",
    "He denied [chest pain/N], and was given [aspirin].",
    "He didn't have [fever/N].",
    "Patients without [diabetes/N] had less [neuropathy].",
    "[BRCA1] raised the risk, whereas [ATM/N], [TP53/N] and [PTEN/N] were not associated with [cancer/N].",
    "[Aspirin] did not cause [asthma/N].",
    "[Aspirin], but not [ibuprofen/N], caused [asthma].",
    "[Sepsis/N] was ruled out, and [lupus/H] could not be excluded.",
    "On examination, [nystagmus/N] was absent.",
    "Tests were negative for [HIV/N].",
    "She has been [seizure/N]-free on [valproate].",
    "She had [migraine without aura], [ataxia] and [inability to walk], with [tremor].",
    "It caused not only [rash] but also [fever], in patients with and without [asthma].",
    "[Priapism] by this route has not been previously described.",
    "NO lowers [hypertension].",
    "NO [FEVER/N] WAS SEEN.",
    "The [seizures] did not respond to [valproate/NG].",
    "The [seizures/NG] were not controlled.",
    "There was no [rash/N] after [penicillin/NG].",
    "[Metoprolol] had no effect on [arrhythmia/NU].",
    "[Ataxia] and possible [epilepsy/H] were noted.",
    "[Leigh syndrome/H] was suspected.",
    "[Statins] may cause [myopathy/H]; [rash] is common.",
    "His father had [hearing loss/O], and the patient has [ataxia].",
    "The father's [hearing loss/O] began late.",
    "[Deafness/O] was also present in her mother.",
    "There was no family history of [epilepsy/NO].",
    "The [variant] was inherited from his mother.",
    "Her parents noticed [tremor].",
    "The patient and his brother have [ataxia].",
    "The Ets family members [Ets-1] and [Elf-1] bind it.",
]
SPANISH = [
    "No presentaba [fiebre/N], [tos/N] ni [disnea/N], pero sí [cefalea].",
    "Paciente sin [fiebre/N] que presenta [ataxia].",
    "Sin embargo, la [ataxia] persistió.",
    "Se descartó [sepsis/N]. No se puede descartar [lupus/H].",
    "La serología de [VIH/N] fue negativa.",
    "Imagen sugestiva de [glioma/H].",
    "Su padre tenía [hipoacusia/O].",
    "La madre refiere [convulsiones].",
]


@pytest.mark.parametrize(
    ("language", "marked"), [*(("en", m) for m in ENGLISH), *(("es", m) for m in SPANISH)]
)
def test_each_mention_is_covered_by_what_the_sentence_says(language, marked):
    text, mentions = parse(marked)
    scopes = find_scopes(text, language, names=mentions)
    assert {text[a:b]: scopes.at(a, b) for a, b in mentions} == {
        text[a:b]: k for (a, b), k in mentions.items()
    }


def test_a_scope_names_its_cue():
    found = find_scopes("Fine. There was no evidence of gout; all was well.")
    [scope], words = found.scopes, found.tokens.words
    assert [words[at] for at in scope.cue] == ["no", "evidence", "of"]
    assert [words[at] for at in scope.tokens] == ["no", "evidence", "of", "gout"]


@pytest.mark.parametrize(
    "text", ["", "no", "not", "- free", "was absent", "( no ) )", "no , and", "in his father"]
)
def test_a_cue_at_the_edge_of_a_text_stays_within_it(text):
    found = find_scopes(text)
    assert all(0 <= scope.tokens.start < scope.tokens.stop <= len(found.kinds) for scope in found.scopes)


def test_a_language_without_cues_has_no_scopes():
    assert find_scopes("Kein Fieber, no fever.", "de").scopes == []
