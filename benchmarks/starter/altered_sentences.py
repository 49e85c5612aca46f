"""Synthetic documents: a sentence that states a relation, and copies of it that deny or reverse the relation."""

import random
import re
from itertools import product

from benchmarks.starter.chemdisgene import DOWN, UP
from corpora.document import Document, Relation, Span
from corpora.relations import CID, mentions_by_concept, typed_pairs

VERBS = {
    UP: "caused induced produced increased enhanced raised triggered promoted aggravated stimulated elevated",
    DOWN: "prevented reduced lowered relieved decreased inhibited attenuated suppressed alleviated abolished",
}
OTHER_FORMS = {UP: ("increased the risk of", "led to"), DOWN: ("lowered the risk of", "protected against")}
TURNED = ("{1} was % with {0}.", "{1} was % in the {0} group.", "{1} was % in patients who received {0}.")
AMOUNTS = {UP: ("more frequent", "more common", "higher"), DOWN: ("less frequent", "less common", "lower")}
DENIALS = ("did not {}e", "failed to {}e", "never {}ed", "was not found to {}e")
OPENINGS = ("There was no evidence that ", "We found no sign that ", "None of the trials showed that ")
STEMS = {verb[:-2]: way for way, verbs in VERBS.items() for verb in verbs.split()}
BETWEEN = re.compile(
    rf"(?: \(\w+\))?(?: \w+){{0,2}}? (({'|'.join(STEMS)})(?:ed|e?s))(?: (?!not|no )[\w-]+){{0,4}} "
)
NO_E = re.compile(r"(?<=nt|it|er|ss|sh)e$")
STOP = re.compile(r"[.;] |$")


def stated(document):
    """For each relation that one verb states: its type, its two mentions and the match between them."""
    mentions = mentions_by_concept(document)
    for pair in sorted(typed_pairs(document)):
        for spans in product(mentions.get(pair.first, ()), mentions.get(pair.second, ())):
            one, other = sorted(spans, key=lambda span: span.start)
            match = BETWEEN.fullmatch(document.text, one.end, max(one.end, other.start))
            if match and STEMS[match[2]] == (UP if pair.type == CID else pair.type):
                yield pair.type, one, other, match
                break


def written(document, template, one, other, type):
    """The template with the mentions for its braces. The first gets an id of its own, so that nothing is learned of
    the real pair."""
    text, spans = "", []
    for piece in re.split(r"(\{[01]\})", template):
        if piece in ("{0}", "{1}"):
            span, id = (one, "X:subject") if piece == "{0}" else (other, other.concepts[0])
            piece = document.text[span.start : span.end]
            spans.append(Span(len(text), len(text) + len(piece), span.label, concepts=(id,)))
        text += piece
    relations = (Relation(type, ("X:subject", other.concepts[0])),) if type else ()
    return Document(text, spans=tuple(spans), relations=relations, relation_types=document.relation_types)


def altered_sentences(documents, seed=0):
    draw = random.Random(seed)
    for document in documents:
        text = document.text
        for type, one, other, match in stated(document):
            before, after = "{0}" + text[one.end : match.start(1)], text[match.end(1) : other.start] + "{1}"
            after += text[other.end : STOP.search(text, other.end).start()] + "."
            way = STEMS[match[2]]
            opposite = DOWN if way == UP else UP
            copies = [(before + match[1] + after, type)]
            for own, own_type in ((way, type), (opposite, None if type == CID else opposite)):
                if (one.label, other.label) == ("Chemical", "Disease") and draw.random() < 0.3:
                    copies.append((draw.choice(TURNED).replace("%", draw.choice(AMOUNTS[own])), own_type))
                else:
                    copies.append(
                        (before + draw.choice([*VERBS[own].split(), *OTHER_FORMS[own]]) + after, own_type)
                    )
            denial = NO_E.sub("", draw.choice(DENIALS).format(match[2]))
            denials = (draw.choice(OPENINGS) + before + match[1], before + denial, before + denial)
            copies.append((draw.choice(denials) + after, None))
            yield from (written(document, template, one, other, own_type) for template, own_type in copies)
