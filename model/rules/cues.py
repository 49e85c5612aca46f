"""The words that deny, hedge or speak of someone else, and those that end their scope, in English and Spanish.

Phrases are parted by commas. Within one, `a|b` is either word, and `a?` may be left out. The longest phrase wins.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, IntFlag, auto
from functools import cache
from itertools import product

from corpora.text.tokens import split_words


class Kind(IntFlag):
    """What a cue says of the words in its scope. The last two only ever come with `NEGATED`."""

    NEGATED = auto()
    HEDGED = auto()
    OTHER = auto()  # It is said of a relative or of someone else.
    UNCHANGED = auto()  # A change is denied, and not the thing: "did not affect the ataxia".
    GRANTED = auto()  # The denial takes it for granted: "did not respond to valproate", "no rash after it".


class Reach(Enum):
    CLAUSE = auto()  # To the end of the clause.
    VERB = auto()  # The same, and back over the subject of a passive.
    PHRASE = auto()  # To the clause's next verb.
    WHOLE = auto()  # The clause on both sides.
    BACK = auto()  # Back over the subject.
    WORD = auto()  # The word before.


Cue = tuple[Kind, Reach]
Phrase = tuple[str, ...]
_PSEUDO = (Kind(0), Reach.WORD)  # It hides the shorter cue that it holds.

_BE = "is|are|was|were|be|been|being|remains|remained|remain"
_KIN = (
    "father|mother|parents|parent|brother|brothers|sister|sisters|sibling|siblings|son|sons|daughter|daughters"
    "|uncle|uncles|aunt|aunts|cousin|cousins|grandfather|grandmother|grandparents|nephew|niece|twin|relatives"
    "|wife|husband|partner|children|family"
)
_WHOSE = "his|her|their|whose|my|maternal|paternal|older|elder|younger|half"
_ENGLISH_CUES = {
    (
        Kind.NEGATED,
        Reach.CLAUSE,
    ): """no, no evidence of, no signs, none, neither, nor, fail|fails|failed|failing to,
        unable to, deny|denies|denied|denying, lacks|lacked, ruled|rules out, excluded|excludes""",
    (Kind.NEGATED, Reach.VERB): "not, cannot, never, no longer, '|’ t",
    (Kind.NEGATED, Reach.PHRASE): """without, absence of, lack, lack of, lacking, free of|from, devoid of,
        negative|unremarkable for, rather than, instead of, failure|inability to, absent, with the exception of""",
    (Kind.NEGATED, Reach.WHOLE): f"{_BE} also|all|both|completely? absent|lacking|missing|undetectable",
    (Kind.NEGATED, Reach.BACK): f"""{_BE} also|all|both|therefore|thus|subsequently? negative|excluded|denied,
        {_BE} also|all|both|therefore|thus|subsequently? ruled out, : no|none|absent|negative .|,|;""",
    (Kind.NEGATED, Reach.WORD): "- free|negative",
    (Kind.HEDGED, Reach.CLAUSE): """suggest|suggests|suggested|suggesting, whether, imply|implies|implying,
        indicate|indicates|indicated|indicating that, propose|hypothesize|hypothesized|hypothesise|hypothesised,
        speculate|speculated|postulate|postulated|suspect, hypothesis|possibility|idea that, possibility of,
        possibly|probably|perhaps|presumably|potentially, determine|test|see|unclear|unknown if,
        not|cannot rule out, not|cannot exclude, to rule out, to exclude""",
    (Kind.HEDGED, Reach.VERB): "may, might, could",
    (
        Kind.HEDGED,
        Reach.PHRASE,
    ): """possible|probable|putative|presumed|presumptive|suspected|questionable|likely,
        suggestive|suspicion|suspicious of|for, concern|concerning for, differential diagnosis|diagnoses,
        a|as potential, compatible with""",
    (
        Kind.HEDGED,
        Reach.WHOLE,
    ): f"""appear|appears|appeared|seem|seems|seemed to, seems, {_BE} likely|unlikely,
        {_BE} thought|believed|presumed|proposed|postulated|hypothesized|suggested,
        {_BE} initially|strongly|clinically|also? suspected""",
    (Kind.HEDGED, Reach.BACK): f"""{_BE} still|largely? unclear|unknown|uncertain, {_BE} not clear|known,
        cannot|not be? been? completely|entirely? excluded, cannot|not be? been? completely|entirely? ruled out,
        {_BE} considered .|,|;""",
    (Kind.OTHER, Reach.WHOLE): f"""{_WHOSE} two|three|only|affected|unaffected|healthy? {_KIN},
        patient|proband|child|boy|girl '|’ s {_KIN}, the father|mother|parents, both parents,
        affected|unaffected family members|member, affected|other relatives, in the family""",
    (Kind.OTHER, Reach.CLAUSE): """family|familial|maternal|paternal history,
        father|mother|brother|sister '|’ s""",
    _PSEUDO: f"""not the? only, not just|necessarily|surprisingly|all, whether or not, if not, no doubt,
        no more|less than, no ., with ,? and|or|vs|versus .? without, with / without, presence or|and|/ the? absence of,
        lack of coordination|balance|energy|appetite|sleep|speech|concentration, absent speech|reflexes,
        inability|unable to walk|stand|sit|speak|swallow, failure to thrive, not otherwise specified,
        gram|triple|dominant|false|double - negative,
        cell|serum|progression|disease|event|relapse|recurrence|gluten - free, {_BE} excluded from,
        {_BE} negative regulators, as|so far as possible, as possible, {_BE} possible to, made|makes it possible,
        more|less|most likely to, of|in may, from|to|by|with {_WHOSE}|the {_KIN},
        {_WHOSE}|the {_KIN} reported|noticed|noted|observed|described|brought|sought|gave|refused|declined|consented,
        patient|proband|he|she and {_WHOSE} {_KIN}, the family of, absent or|and,
        not|never previously|yet|hitherto? been? previously? described|reported|documented,
        no previous|prior|other|similar|such case|cases|report|reports|examples, no report|reports""",
}
_PARIENTE = (
    "padre|madre|padres|hermano|hermana|hermanos|hermanas|hijo|hija|hijos|hijas|tío|tía|tíos|primo|prima|primos"
    "|abuelo|abuela|abuelos|sobrino|sobrina|esposo|esposa|marido|pareja|familia|familiares"
)
_SER = "es|son|era|eran|fue|fueron|está|están|estaba|estaban|resultó|resultaron|siendo|sido"
_SPANISH_CUES = {
    (Kind.NEGATED, Reach.CLAUSE): """ni, ningún|ningun|ninguna|ninguno, nunca, tampoco, jamás,
        niega|negó|negaba,
        se? descarta|descartó|descartan|descartaron|descartando|descartándose""",
    (Kind.NEGATED, Reach.VERB): "no",
    (Kind.NEGATED, Reach.PHRASE): """sin, sin evidencia|evidencias|signos, ausencia de, libre|libres de,
        negativo|negativa|negativos|negativas para, en lugar|vez de""",
    (Kind.NEGATED, Reach.BACK): f"""{_SER} negativo|negativa|negativos|negativas|ausente|ausentes,
        {_SER} descartado|descartada|descartados|descartadas""",
    (Kind.NEGATED, Reach.WORD): "negativo|negativa|ausente|ausentes",
    (
        Kind.HEDGED,
        Reach.CLAUSE,
    ): """sugiere|sugieren|sugería|sugerían|sugirió|sugiriendo, quizá|quizás, tal vez,
        posiblemente|probablemente, podría|podrían|pudiera|parece|parecen, se sospecha|sospechó, para|a descartar,
        no se? puede|pudo|permite? descarta|descartar|descartarse|descartó""",
    (
        Kind.HEDGED,
        Reach.PHRASE,
    ): """posible|posibles|probable|probables|presunto|presunta|dudoso|dudosa, sospecha de,
        sugestivo|sugestiva|sugestivos|sugestivas|sugerente|sugerentes de, compatible|compatibles con,
        diagnóstico diferencial""",
    (Kind.OTHER, Reach.WHOLE): f"""su|sus|cuyo|cuya {_PARIENTE}, el padre, la madre, los|ambos padres,
        un|una hermano|hermana|tío|tía|primo|prima|abuelo|abuela, en la familia""",
    (Kind.OTHER, Reach.CLAUSE): "antecedente|antecedentes|historia familiar|familiares, padre|madre con",
    _PSEUDO: f"""no solo|sólo|solamente|obstante, sin embargo|duda, con y|o|/ sin, presencia o|y|/ la? ausencia de,
        gram negativo|negativa, de|por|con su|sus|la|los {_PARIENTE},
        su|sus|la|el|los {_PARIENTE} refiere|refieren|refirió|notó|notaron|observó|consulta|consultan""",
}


@dataclass(frozen=True, slots=True)
class Language:
    """Its cues, and the classes of words that shape a scope."""

    cues: Mapping[Phrase, Cue]
    beginnings: frozenset[Phrase]  # Of the cues' phrases, of every length.
    first_words: frozenset[str]
    breaks: frozenset[str]  # They start another clause.
    openers: frozenset[str]  # So do these after a comma or a joiner.
    joiners: frozenset[str]
    verbs: frozenset[str]  # Finite ones that are surely so.
    past: tuple[str, ...]  # The endings of likely ones.
    be: frozenset[str]
    articles: frozenset[str]
    occurs: frozenset[str]  # Denied or hedged, they say the same of their subject.
    changes: frozenset[str]  # For `Kind.UNCHANGED`.
    settings: frozenset[str]  # For `Kind.GRANTED`.
    patient: frozenset[str]  # They end what is said of someone else.


_CUES = {"en": _ENGLISH_CUES, "es": _SPANISH_CUES}
_WORDS = {
    "en": {
        "breaks": """but whereas although though while however because since yet except despite unless nevertheless
            suggesting indicating demonstrating implying thereby apart aside""",
        "openers": """which who whose whom where that thus therefore hence so then it he she they we this these there
            his her their its instead even unlike as also consistent with only leading resulting no not""",
        "joiners": "and or nor",
        "verbs": """is are was were has have had did does do can could may might will would should must showed shows
            became remained remains revealed developed presented underwent led results resulted contains plays""",
        "articles": "the a an his her their its",
        "be": "is are was were be been",
        "occurs": """occur occurred develop recur recurred appear seem exist present evident detectable found seen
            shown known""",
        "changes": """effect effects affect affected alter altered change changes changed difference differences differ
            influence influenced impact increase increased decrease decreased reduce reduced reduction prevent
            prevented modify modified""",
        "settings": """respond responded responding response responsive improve improved improvement resolve resolved
            resolution relieve relieved relief controlled subside subsided worsen worsened worsening progress
            progressed progression tolerate tolerated explain explained after following during until when patients""",
        "patient": "patient proband",
    },
    "es": {
        "breaks": "pero aunque mientras sino porque excepto salvo pese embargo obstante",
        "openers": "que quien cuyo cuya lo por se su sus con siendo presentando no sin",
        "joiners": "y e o u ni",
        "verbs": """es son era eran fue fueron está están estaba estaban ha han había habían tiene tienen tenía tenían
            tuvo presenta presentan presentaba presentó mostró muestra refiere acude""",
        "articles": "el la los las un una",
        "be": _SER.replace("|", " "),
        "occurs": "presente presentes",
        "changes": "efecto efectos cambio cambios diferencia diferencias aumento aumentó redujo afectó modificó",
        "settings": """respondió responde respuesta mejoría mejoró mejora mejoraron cedió cedieron remitió empeoró
            toleró tras después durante hasta cuando pacientes""",
        "patient": "paciente probando",
    },
}
_PAST = {"en": ("ed",), "es": ("ó", "aron", "ieron", "aba", "aban", "ían", "ado", "ada", "ados", "adas")}
LANGUAGES = tuple(_CUES)


@cache
def language_of(code: str) -> Language:
    cues = {phrase: cue for cue, listed in _CUES[code].items() for phrase in _phrases(listed)}
    beginnings = frozenset(phrase[:length] for phrase in cues for length in range(1, len(phrase) + 1))
    words = {name: frozenset(listed.split()) for name, listed in _WORDS[code].items()}
    return Language(cues, beginnings, frozenset(phrase[0] for phrase in cues), past=_PAST[code], **words)


def _phrases(listed: str) -> Iterator[Phrase]:
    for phrase in " ".join(listed.split()).split(", "):
        places = [[*word.rstrip("?").split("|"), *[""] * word.endswith("?")] for word in phrase.split()]
        for words in product(*places):
            yield tuple(split_words(" ".join(words)))
