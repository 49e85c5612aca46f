"""The part that an English word plays in a statement of a relation."""

import re
from enum import IntEnum
from functools import lru_cache


class Role(IntEnum):
    """Those from `CAUSE` on are predicates."""

    OTHER = 0
    MENTION = 1
    LIGHT = 2  # It can be left out.
    AND = 3
    OR = 4
    COMMA = 5
    OPEN = 6
    CLOSE = 7
    HYPHEN = 8
    BREAK = 9  # It starts another clause.
    WHICH = 10
    BE = 11
    OF = 12
    BY = 13
    TO = 14
    NOT = 15  # `find_scopes` tells these.
    UNRELATED = 16  # After a form of "be" or "have", it denies a link and no mention.
    AIM = 17
    AMOUNT = 18
    CAUSE = 19
    UP = 20
    DOWN = 21
    RISE = 22  # Nouns.
    FALL = 23
    LOSS = 24
    HELP = 25  # A fall, unless another word says which.
    TREAT = 26
    LINK = 27
    BIND = 28
    COMPARE = 29
    COMBINE = 30


_VERB = "(?:e|es|s|ed|ing)?"
# The first that fits the whole word is taken.
_PATTERNS = {
    Role.AND: r"and|&|/|\+",
    Role.OR: "or|nor",
    Role.COMMA: ",",
    Role.OPEN: r"[(\[]",
    Role.CLOSE: r"[)\]]",
    Role.HYPHEN: "[-‐‑–]",
    Role.BREAK: "[;:]|but|whereas|while|whilst|although|though|however|because|unlike|despite|except",
    Role.WHICH: "which|that|who|whose|when|where",
    Role.BE: "is|are|was|were|be|been|being|has|have|had|did|does|do|can|could|may|might|will|would|should",
    Role.OF: "of|in",
    Role.BY: "by|after|following|with|upon|during|under|via|through",
    Role.TO: "to|for|on|from|at|between|among|as",
    Role.UNRELATED: "un(?:related|affected|changed|altered|associated|correlated|connected|likely|responsive)"
    "|independent|ineffective|insufficient|little|negligible|similar|comparable",
    Role.AIM: f"(?:investigat|examin|evaluat|assess|explor|analy[sz]|measur|determin|test|screen|genotyp){_VERB}"
    "|studied|aims?|aimed|purpose|objectives?|whether",
    Role.AMOUNT: "risks?|incidence|rates?|frequency|levels?|expression|activity|production|secretion|release"
    "|phosphorylation|concentrations?|severity|mrna|proteins?|genes?",
    Role.CAUSE: f"(?:induc|caus|produc|trigger|evok|elicit|provok|precipitat|develop|experienc|predispos){_VERB}"
    "|led|leads?|leading|result(?:ed|ing)|due|secondary|responsible|causative|occurred|complicat(?:ed|ions?)"
    "|attribut(?:ed|able)|inducible",
    Role.RISE: "increases?|rises?|upregulation|overexpression|gain|excess|agonists?|activators?|inducers?"
    "|(?:elev|activ|stimul|accumul|potenti|augment|exacerb|aggrav)ations?|induction|enhancement|promotion",
    Role.LOSS: "knock(?:down|out|ed)|deficien(?:t|cy|cies)|silenc(?:ed|ing)|loss|deplet(?:ed|ion)|s[ih]rnas?|ko"
    "|lack(?:s|ed|ing)?|absence|null|ablation|inactivation|inhibitors?|antagonists?|blockers?|blockade"
    "|antisense|anti|deletion|withdrawal|discontinu\\w+|stopping|cessation|haploinsufficiency|disruption|neutrali[sz](?:ing|ation)",
    Role.FALL: "decreases?|declines?|falls?|drop|downregulation|reversal|suppressors?|repressors?"
    "|(?:reduc|inhibi|attenua|preven|degrada|ameliora|allevia)tions?|(?:sup|re)pression|impairment",
    Role.UP: "(?:increas|enhanc|activat|upregulat|elevat|promot|stimulat|augment|potentiat|overexpress|rais"
    f"|exacerbat|aggravat|worsen|facilitat|accelerat|boost|sensiti[sz]|transactivat|stabiliz|restor){_VERB}"
    f"|(?:prolong|heighten|strengthen){_VERB}|intensified|up|doubled|high|higher|highest|greater|more|rose|commoner",
    Role.DOWN: "(?:decreas|reduc|inhibit|suppress|downregulat|attenuat|block|prevent|protect|ameliorat|revers"
    "|lower|abolish|abrogat|antagoni[sz]|diminish|alleviat|improv|repress|impair|rescu|reliev|mitigat|blunt"
    "|counteract|abat|cur|eliminat|inactivat|degrad|declin|halv|avert|lessen|eas|delay|slow|resolv|terminat"
    "|heal|abort|subsid|disappear|regress|recover|ceas|palliat|sooth|dampen|weaken|shorten|minimi[sz]|eradicat"
    f"|halt|curb|normali[sz]){_VERB}|controlled|corrected|cleared|down|low|lowest|less|fewer|rarer|fell|stopped|inhibitory|resistant|negatively"
    "|inverse(?:ly)?",
    Role.HELP: r"against|\w*protecti(?:ve|on)|preventive|prophyla\w+|effective(?:ness)?|efficac\w+|benefi\w+"
    "|improvements?|relief|useful|successful(?:ly)?|responded",
    Role.TREAT: f"(?:pre)?treat(?:ments?|{_VERB})|therap(?:y|ies|eutic)|receiv{_VERB}|given|administ(?:ered|ration)"
    "|expos(?:ed|ure)|taking|prescribed|management",
    Role.LINK: f"(?:associat|correlat|involv|link|regulat|mediat|modulat|contribut|affect|influenc|implicat|alter"
    f"|depend|predict|confer|target){_VERB}|(?:associ|correl|regul|modul)at(?:ions?|ors?)|related|relationships?"
    "|relation|roles?|effects?|susceptibility|dependent|involvement|require[sd]|impact|chang(?:e|es|ed)"
    "|differ(?:s|ed|ent|ences?)?",
    Role.BIND: f"bind{_VERB}|bound|interact(?:ions?|{_VERB})|complex|ligands?|affinity",
    Role.COMPARE: f"compar(?:isons?|{_VERB})|versus|vs|than|superior",
    Role.COMBINE: f"combin(?:ations?|{_VERB})|plus|coadminist\\w+|concomitant|together",
    Role.LIGHT: r"an?|the|both|also|either|its|their|this|these|those|such|well|other|further|all|\w{3,}ly|\d+|\W",
}
_ANY = re.compile("|".join(f"({pattern})" for pattern in _PATTERNS.values()))
_ROLES = (Role.OTHER, *_PATTERNS)


@lru_cache(maxsize=100_000)
def role_of(word: str) -> Role:
    found = _ANY.fullmatch(word.lower())
    return _ROLES[found.lastindex or 0] if found else Role.OTHER
