"""A shallow parse of what a sentence states of two of its mentions. Importing this imports numba.

The *path* between two mentions stands in for a dependency path (Bunescu and Mooney 2005). It is the words between
them without asides, the other items of their lists, and the verbs that belong to another object.
"""

import numpy as np

from model.kernels import kernel
from model.relations.features.pairs import Ints
from model.relations.features.roles import Role
from model.relations.features.statements import LONGEST_PATH, Said
from model.rules.scopes import Kind

_NEGATED, _UNCHANGED = int(Kind.NEGATED), int(Kind.UNCHANGED)
_LEAD, _TRAIL = 14, 10  # Tokens that are searched before the earlier mention, and after the later.
_FIELDS = len(Said)


@kernel
def _sign(role: int) -> int:
    if role in (Role.CAUSE.value, Role.UP.value, Role.RISE.value):
        return 1
    return -1 if role in (Role.DOWN.value, Role.FALL.value, Role.LOSS.value, Role.HELP.value) else 0


@kernel
def _is_verb(role: int) -> bool:
    return Role.CAUSE.value <= role <= Role.DOWN.value or role in (Role.LINK.value, Role.BIND.value)


@kernel
def _next(roles: Ints, asides: Ints, at: int, step: int, low: int, high: int) -> int:
    """The nearest token that is not light and in no other aside, or else -1."""
    own, at = asides[at], at + step
    while low <= at < high:
        is_light = roles[at] in (Role.LIGHT.value, Role.HYPHEN.value, Role.OPEN.value, Role.CLOSE.value)
        if not is_light and asides[at] <= own:
            return at
        at += step
    return -1


@kernel
def _role(roles: Ints, at: int) -> int:
    return int(roles[at]) if at >= 0 else -1


@kernel
def _settle(roles: Ints, kinds: Ints, asides: Ints, attached: Ints, low: int, high: int) -> None:
    """Number a sentence's asides, tell nouns from verbs, and mark the modifiers, as in "X-induced"."""
    opened, has_verb = 0, False
    for at in range(low, high):
        opened += roles[at] == Role.OPEN
        asides[at] = opened
        opened -= opened > 0 and roles[at] == Role.CLOSE
    for at in range(low, high):
        role, after = roles[at], _next(roles, asides, at, 1, low, high)
        if (
            role in (Role.UP.value, Role.DOWN.value, Role.HELP.value)
            and after == at + 1 + (roles[min(at + 1, high - 1)] == Role.HYPHEN)
            and roles[after] == Role.LINK
        ):
            roles[after] = Role.LIGHT  # "Down-regulated", "protective effect".
        elif role == Role.LOSS and _role(roles, after) == Role.OF and after + 1 < high:
            if roles[after + 1] == Role.LINK:
                roles[at] = Role.NOT  # "Lack of association".
        elif role in (Role.RISE.value, Role.FALL.value) and _role(roles, after) == Role.MENTION:
            roles[at] = Role.UP if role == Role.RISE else Role.DOWN
        elif role == Role.UNRELATED:
            roles[at] = Role.OTHER
            if at > low and roles[at - 1] == Role.BE:
                roles[at], end = Role.NOT, at
                while end < high and roles[end] not in (Role.BREAK.value, Role.COMMA.value):
                    kinds[end], end = kinds[end] | _NEGATED | _UNCHANGED, end + 1
        if role >= Role.CAUSE and at > low + 1:
            hyphened = roles[at - 1] == Role.HYPHEN and roles[at - 2] in (
                Role.MENTION.value,
                Role.CLOSE.value,
                0,
            )
            bare = has_verb and role == Role.CAUSE and roles[at - 1] == Role.MENTION
            attached[at] = hyphened or (bare and _role(roles, after) != Role.BY)
        if role in (Role.BREAK.value, Role.WHICH.value, Role.COMMA.value, Role.AND.value):
            has_verb = False
        has_verb |= roles[at] in (Role.UP.value, Role.DOWN.value) and not attached[at]


@kernel
def _list(roles: Ints, labels: Ints, asides: Ints, firsts: Ints, lasts: Ints, low: int, high: int) -> None:
    """Give each mention the first and the last of its list. "A raised B, and C fell" has none."""
    previous, joiner, others, has_verb = -1, -1, 0, False
    for at in range(low, high):
        role = roles[at]
        if role == Role.MENTION:
            firsts[at] = at
            if previous >= 0 and asides[at] > asides[previous] and at - previous <= 3 and others == 0:
                firsts[at] = firsts[previous]
                continue
            if previous >= 0 and asides[at] > asides[previous]:
                continue
            if previous >= 0 and joiner >= 0 and others <= (3 if labels[at] == labels[previous] else 0):
                after = _role(roles, _next(roles, asides, at, 1, low, high))
                if has_verb and (after == Role.BE or (_is_verb(after) and roles[at + 1] != Role.HYPHEN)):
                    roles[joiner], has_verb = Role.BREAK, False
                elif labels[at] == labels[previous] or roles[joiner] != Role.COMMA:
                    firsts[at] = firsts[previous]
            previous, joiner, others = at, -1, 0
        elif previous >= 0 and asides[at] > asides[previous]:
            continue
        elif role in (Role.AND.value, Role.OR.value, Role.COMMA.value):
            joiner = at
        elif role in (Role.OTHER.value, Role.AMOUNT.value):
            others += 1
        elif role not in (Role.LIGHT.value, Role.HYPHEN.value, Role.OPEN.value, Role.CLOSE.value):
            others = _LEAD
            is_finite = role == Role.BE or (_is_verb(role) and at > low and roles[at - 1] != Role.HYPHEN)
            has_verb = (has_verb or is_finite) and role not in (Role.BREAK.value, Role.WHICH.value)
    for at in range(low, high):
        if roles[at] == Role.MENTION:
            lasts[firsts[at]] = at
    for at in range(low, high):
        if roles[at] == Role.MENTION:
            lasts[at] = lasts[firsts[at]]


@kernel
def _own_signs(roles: Ints, asides: Ints, first: int, last: int, low: int, high: int) -> tuple[int, int]:
    """What a list's own modifiers say: before it, as in "loss of A" and "low A", and after it, as in "A inhibitor"."""
    after = _next(roles, asides, last, 1, low, high)
    behind = (
        _sign(roles[after])
        if _role(roles, after) in (Role.LOSS.value, Role.RISE.value, Role.FALL.value)
        else 0
    )
    if _role(roles, after) in (Role.OTHER.value, Role.AMOUNT.value):
        behind = -1 if _role(roles, _next(roles, asides, after, 1, low, high)) == Role.LOSS else 0
    if last + 3 < high and roles[last + 2] == Role.AND and roles[last + 1] == roles[last + 3] == Role.HYPHEN:
        behind = -1  # "A-/-"
    at, has_of = first, False
    for _ in range(4):
        at = _next(roles, asides, at, -1, low, high)
        role = _role(roles, at)
        if role in (Role.LOSS.value, Role.RISE.value, Role.FALL.value):
            return (_sign(role) if has_of or role == Role.LOSS else 0), behind
        if role in (Role.UP.value, Role.DOWN.value):
            before = _role(roles, _next(roles, asides, at, -1, low, high))
            is_adjective = before in (-1, Role.OF.value, Role.BY.value, Role.WHICH.value, Role.BREAK.value)
            return _sign(role) * (is_adjective or before == Role.COMMA), behind
        if role not in (Role.OTHER.value, Role.AMOUNT.value, Role.OF.value):
            break
        has_of |= role == Role.OF
    return 0, behind


@kernel
def parse(roles: Ints, kinds: Ints, labels: Ints, bounds: Ints) -> Ints:
    """(6, tokens): depth of asides, whether attached, the first and last of a list, and the two own signs.

    `bounds` are those of the sentences. `roles` and `kinds` are changed where the context tells better.
    """
    parsed = np.zeros((6, len(roles)), np.int64)
    asides, attached, firsts, lasts = parsed[0], parsed[1], parsed[2], parsed[3]
    for sentence in range(len(bounds) - 1):
        low, high = bounds[sentence], bounds[sentence + 1]
        _settle(roles, kinds, asides, attached, low, high)
        _list(roles, labels, asides, firsts, lasts, low, high)
        for at in range(low, high):
            if roles[at] == Role.MENTION:
                parsed[4, at], parsed[5, at] = _own_signs(roles, asides, firsts[at], lasts[at], low, high)
    return parsed


@kernel
def _starts_verb(roles: Ints, attached: Ints, at: int, end: int) -> bool:
    while at < end and roles[at] in (Role.LIGHT.value, Role.BE.value, Role.NOT.value, Role.AND.value):
        at += 1
    return bool(at < end and _is_verb(roles[at]) and not attached[at])


@kernel
def _walk(roles: Ints, parsed: Ints, one: int, other: int, said: Ints, path: Ints) -> None:
    """Fill in what the path says. `path` gets the places of its last words."""
    asides, attached, firsts, lasts = parsed[0], parsed[1], parsed[2], parsed[3]
    at, end, depth = lasts[one] + 1, firsts[other], max(asides[one], asides[other])
    length, sign, verb, denies, is_first = 0, 0, -1, False, True
    while at < end:
        role = roles[at]
        is_light = role in (Role.LIGHT.value, Role.HYPHEN.value, Role.OPEN.value, Role.CLOSE.value)
        if is_light or asides[at] > depth or (attached[at] and not is_first):
            at += 1
            continue
        if role == Role.MENTION and lasts[at] < end:
            at = lasts[at]
            after = _next(roles, asides, at, 1, at, end)
            if after >= 0 and attached[after]:
                at, is_first = after + 1, False
                continue
            said[Said.CROWD.value] += 1
            # "A but not B raised C".
            role = (
                Role.AND.value
                if denies and verb < 0 and length <= 3 and roles[firsts[at] - 1] == Role.NOT
                else role
            )
        joins = role in (Role.AND.value, Role.OR.value, Role.COMMA.value, Role.BREAK.value, Role.BY.value)
        if (
            joins
            and _starts_verb(roles, attached, at + 1, end)
            and (verb >= 0 or denies or role == Role.COMMA)
        ):
            # Another verb of the same subject.
            length, sign, verb, denies = 0, 0, -1, denies and role in (Role.OR.value, Role.BY.value)
            said[Said.RESTARTS.value] += 1
        else:
            path[length % LONGEST_PATH], length = at, length + 1
            denies |= role == Role.NOT
            if role == Role.BREAK and not (at + 1 < end and roles[at + 1] == Role.NOT):
                said[Said.BREAKS.value] += 1
                sign, verb, denies = 0, -1, False
            elif role >= Role.CAUSE:
                said[Said.ATTACHED.value] |= attached[at]
                # The mention's own modifier, as in "A inhibitor", is counted apart.
                is_own = length <= 2 and parsed[5, one] != 0 and Role.RISE <= role <= Role.LOSS
                if is_own and verb < 0:
                    at += 1
                    continue
                own = 0 if role == Role.HELP and sign < 0 else _sign(role)
                sign = 0 if own and verb >= 0 and roles[verb] == Role.HELP else sign
                sign = own * (sign or 1) if own else sign
                verb = at if verb < 0 or (own and role != Role.CAUSE) or not _sign(roles[verb]) else verb
        at, is_first = at + 1, False
    said[Said.LENGTH.value], said[Said.PATH_SIGN.value] = length, sign
    said[Said.VERB.value], said[Said.DENIED.value] = verb, denies


@kernel
def _search(roles: Ints, parsed: Ints, start: int, step: int, end: int) -> tuple[int, bool, bool]:
    """The nearest predicate of the clause in this direction, and whether a denial and an aim are passed."""
    found, denies, aims = -1, False, False
    for at in range(start + step, end, step):
        role = roles[at]
        if parsed[0, at] > parsed[0, start] or parsed[1, at]:
            continue
        if role == Role.BREAK or (
            step > 0 and role in (Role.WHICH.value, Role.MENTION.value, Role.COMMA.value)
        ):
            break
        # What follows denies them only by its verb: not so "in patients without".
        denies |= role == Role.NOT and (step < 0 or at == start + 1 or roles[at - 1] == Role.BE)
        aims |= role == Role.AIM
        if found < 0 and role >= Role.CAUSE and (step < 0 or _is_verb(role)):
            found = at
            if step > 0:
                break
    return found, denies, aims


@kernel
def read(roles: Ints, kinds: Ints, parsed: Ints, places: Ints) -> tuple[Ints, Ints]:
    """What is `Said` of each mention pair, and its path's places, filled up with -1.

    `places` is (mention pairs, 4): those of the two mentions, and the bounds of their sentence.
    """
    saids = np.zeros((len(places), _FIELDS), np.int64)
    paths, ring = np.full((len(places), LONGEST_PATH), -1, np.int64), np.zeros(LONGEST_PATH, np.int64)
    for row in range(len(places)):
        one, other, low, high = places[row, 0], places[row, 1], places[row, 2], places[row, 3]
        said = saids[row]
        _walk(roles, parsed, one, other, said, ring)
        length, verb, sign = said[Said.LENGTH.value], said[Said.VERB.value], said[Said.PATH_SIGN.value]
        kept = min(length, LONGEST_PATH)
        for step in range(kept):
            paths[row, step] = ring[(length - kept + step) % LONGEST_PATH]
        first, last = parsed[2, one], parsed[3, other]
        lead, lead_denies, lead_aims = _search(roles, parsed, first, -1, max(low, first - _LEAD) - 1)
        trail, trail_denies, trail_aims = _search(roles, parsed, last, 1, min(high, last + _TRAIL))
        is_listed = first == parsed[2, other]
        stated = verb >= 0 and roles[verb] != Role.TREAT
        denied = said[Said.DENIED.value] and (kinds[other] | kinds[max(verb, one)]) & _NEGATED > 0
        # "C did not prevent A-induced B" grants that A induces B.
        grants = stated and (roles[verb] == Role.CAUSE or said[Said.ATTACHED.value] > 0)
        grants = grants and lead >= 0 and roles[lead] > Role.CAUSE
        denied |= lead_denies and kinds[one] & kinds[other] & _NEGATED > 0 and not grants
        denied |= trail_denies and not stated and (trail >= 0 or lead >= 0)
        # In "less A-induced B", and in "less A toxicity", the word before them is not about A.
        is_compound = length == 0 or (length <= 2 and said[Said.ATTACHED.value] > 0)
        own, others = parsed[5, one] or (0 if is_compound else parsed[4, one]), parsed[5, other]
        is_by = length > 0 and roles[paths[row, kept - 1]] in (Role.BY.value, Role.TREAT.value)
        if not sign and not stated and not is_compound and trail >= 0:
            sign = _sign(roles[trail])
        elif not sign and not stated and is_by and lead >= 0 and not parsed[4, one]:
            sign = _sign(roles[lead])
        if is_listed:
            sign = own = others = 0
        elif sign or not stated:
            sign = (sign or 1) * (own or 1) * (others or 1) * (sign != 0 or own != 0)
        said[Said.SIGN.value], said[Said.OWN_SIGN.value], said[Said.OTHERS_SIGN.value] = sign, own, others
        said[Said.LEAD.value], said[Said.TRAIL.value], said[Said.DENIED.value] = lead, trail, denied
        said[Said.LISTED.value], said[Said.AIMED.value] = is_listed, lead_aims or trail_aims
    return saids, paths
