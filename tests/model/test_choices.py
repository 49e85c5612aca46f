import re
from dataclasses import replace

import pytest

from corpora import Document, Span
from corpora.document import text_hash
from corpora.errors import UserError
from model import Tagger
from model.choices import ChoiceModel
from model.component import TrainingData
from model.recipes.recipe import Recipe

FINDINGS = [
    f"{kind} {x}" for kind in ("mild", "acute", "some") for x in ("gout", "fever", "ataxia", "rash", "cough")
]


def parse(marked, name="assertion", label="Disease"):
    """A mention is in brackets, with any answers after slashes: [fever/Absent]."""
    text, spans = "", []
    for before, inside in re.findall(r"([^[]*)(?:\[(.*?)])?", marked):
        words, *answers = inside.split("/")
        text += before + words
        given = {name: answers[0] if len(answers) == 1 else answers} if answers else {}
        spans += [Span(len(text) - len(words), len(text), label, attributes=given)] if words else []
    return Document(text, spans=tuple(spans), choices=(name,))


def taught(*frames, name="assertion", parent=None, **options):
    documents = [parse(frame.replace("X", finding), name) for finding in FINDINGS for frame in frames]
    data = TrainingData(recipe=Recipe.load("default"), sources={}, corrections=documents, **options)
    return ChoiceModel.fit(parent, data)


def answers(model, marked, name="assertion", label="Disease", language="en"):
    return ["+".join(own) for own in model.on_mentions(parse(marked, label=label), [name], language)[name]]


def test_assertion_needs_no_training_and_takes_any_label():
    text = "No [pallor]. Possible [lupus]. No [deafness] in her mother. [Pain] did not improve with [rest]."
    expected = ["Absent", "Possible", "Family", "Present", "Present"]
    assert answers(ChoiceModel(), text, label="Anything") == expected
    assert answers(ChoiceModel(), "Sin [fiebre].", "Assertion", language="es") == ["Absent"]


def test_a_finding_that_did_not_change_is_present():
    assert answers(ChoiceModel(), "It had no effect on [ataxia].") == ["Present"]


def test_corrections_overrule_the_cues_only_where_they_spoke():
    model = taught(
        "There was no evidence of [X/Possible].",
        "She had outgrown [X/absent].",
        "He had [X/Present] without [X/Absent].",
    )
    text = "We saw no evidence of [lupus]. He had outgrown [eczema]. He had [pain] without [nausea]."
    assert answers(ChoiceModel(), text) == ["Absent", "Present", "Present", "Absent"]
    assert answers(model, text) == ["Possible", "Absent", "Present", "Absent"]


def test_curators_who_tick_only_absent_do_not_teach_that_all_is():
    model = taught("She had outgrown [X/Absent].", "She had [X].")
    assert answers(model, "He had outgrown [eczema]. He had [pain].") == ["Absent", "Present"]


def test_any_choice_is_learned_and_a_doubtful_one_is_left_open():
    frames = "It caused [X/Adverse/New] later.", "It was given for [X/Indication].", "We saw [X]."
    model = taught(*frames, name="role")
    text = "Aspirin caused [nausea] later. It was given for [pain]. On [lupus] little is written."
    assert answers(model, text, "role") == ["Adverse+New", "Indication", ""]
    assert answers(model, text, "role", label="Gene") == ["", "", ""]


def test_a_flag_is_learned_from_the_mentions_that_lack_it():
    model = taught("Years ago she had [X/Past].", "Now she has [X].", name="time")
    assert answers(model, "Years ago she had [lupus]. Now she has [pain].", "time") == ["Past", ""]


def test_a_document_is_answered_only_if_its_answers_could_be_told_apart():
    def learned(design):
        texts = [f"A {'randomised trial' if n % 2 else 'case report'} of drug{n}." for n in range(80)]
        documents = [
            Document(t, answers={"design": design(n)}, choices=("design",)) for n, t in enumerate(texts)
        ]
        model = ChoiceModel.fit(
            None, TrainingData(recipe=Recipe.load("default"), sources={}, corrections=documents)
        )
        return model.on_document(Document("Randomised trials of aspirin."), ["Design"])

    assert learned(lambda n: "Trial" if n % 2 else "Case")["Design"] == ("Trial",)
    assert learned(lambda n: "Trial" if n % 4 < 2 else "Case") == {}


def test_barred_texts_and_notes_teach_nothing():
    assert taught("No [X/Present].", exclude={text_hash(f"No {x}.") for x in FINDINGS}) is None
    notes = [replace(parse(f"[{x}/ask]", "note"), choices=()) for x in FINDINGS]
    assert (
        ChoiceModel.fit(None, TrainingData(recipe=Recipe.load("default"), sources={}, corrections=notes))
        is None
    )


def test_a_model_answers_what_is_asked_and_keeps_its_choices_in_its_folder(pooled, tmp_path):
    model = taught("It caused [X/Adverse].", "It was given for [X/Indication].", name="role")
    Tagger(pooled.spans, model).save(tmp_path)
    tagger, given = Tagger.load(tmp_path), parse("It caused [pain/Family], but no [rash].")

    def attributes(*choices):
        [found] = tagger.predict([given], keep="concepts", choices=choices)
        return found.document.spans[0].attributes

    assert attributes("ROLE") == {"assertion": "Family", "role": "Adverse"}
    assert attributes("all") == {"assertion": "Present", "role": "Adverse"}
    with pytest.raises(UserError, match=r"no choice 'size'\. It has: assertion, role"):
        attributes("size")
