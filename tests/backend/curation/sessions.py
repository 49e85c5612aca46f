"""Random sessions of simulated curators and their lead, played through the real webhook, sync and page."""

import re
from copy import deepcopy
from itertools import count

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from backend.loop.gold.resolving import resolve
from backend.loop.gold.settling import adjudicate
from backend.reports.publishing.export import Export
from backend.reports.publishing.selection import Selection
from backend.reports.quality.disagreements import dispute
from backend.studio.setup.templates import template
from backend.studio.writer import Conflict
from corpora.concepts import verdict_of
from tests.backend.curation.decided import MENTIONS, TEXT, Annotation, DecidedTask, Decision, Mark, reading_of
from tests.backend.curators import linked
from tests.backend.label_studio import FakeStudio, now
from tests.backend.page import Tab, as_the_editor_saves
from tests.backend.requests import FakeProject, box

_PROJECT_IDS = count(1)

tasks = st.sampled_from([1, 1, 2])
curators = st.integers(1, 3)
mentions = st.integers(0, len(MENTIONS) - 1)
picks = st.integers(0, 5)
# The concepts that each label can have, and their names. `-` says that none fits, and an empty box says nothing.
CONCEPTS = {
    "Disease": (("MESH:D001249", "Asthma"), ("MESH:D006073", "Gout"), ("-", "-"), ("", "")),
    "Chemical": (("MESH:D001241", "Aspirin"), ("MESH:D006493", "Heparin"), ("-", "-"), ("", "")),
}
# Which way a mention is marked and with which of its label's concepts, or None to leave it unmarked.
choices = st.sampled_from([(way, concept) for concept in range(4) for way in (0, 1)] + [None, None])
readings = st.tuples(*[choices] * len(MENTIONS))
sides = st.tuples(*[picks] * len(MENTIONS))
fates = st.sampled_from(["delivered"] * 4 + ["late", "lost"])


class UnreliableStudio(FakeStudio):
    """Its webhooks meet the `fate` that is set. Like the real one, it sends none when a task's text changes."""

    def __init__(self, project):
        super().__init__(project)
        self.fate, self.sent, self.late = "delivered", [], []

    def save(self, task_id, annotation_id, curator, result, *, skipped=False):
        task, is_new = self.held["tasks"][task_id], annotation_id is None
        if is_new:
            annotation_id = self.held["last_annotation"] = self.held["last_annotation"] + 1
            made = {"id": annotation_id, "task": task_id, "completed_by": curator, "created_at": now()}
            task["annotations"].append(made | {"lead_time": 4, "was_cancelled": skipped})
        annotation = self._annotation(annotation_id)
        annotation |= {"result": result, "updated_at": now(), "updated_by": curator}
        task["updated_at"] = now()
        action = "ANNOTATION_CREATED" if is_new else "ANNOTATION_UPDATED"
        self._tell(action, annotation=annotation, task=task | {"annotations": []})
        return annotation_id

    def retype(self, task_id, text):
        self.held["tasks"][task_id] |= {"data": {"text": text}, "updated_at": now()}

    def deliver(self, event):
        self.sent.append(event)
        self.project.send(event)

    def _tell(self, action, **parts):
        event = deepcopy(self.project.event(action, **parts))
        if self.fate == "delivered":
            self.deliver(event)
        elif self.fate == "late":
            self.late.append(event)


class Session(RuleBasedStateMachine):
    def __init__(self, client, suggester, gold_rule):
        super().__init__()
        self.suggester, self.gold_rule, store = suggester, gold_rule, suggester.store
        config = template("diseases-chemicals")
        self.project = FakeProject(client, store, id=next(_PROJECT_IDS), config=config)
        self.studio, self.clock = UnreliableStudio(self.project), count()
        self.model = {self.studio.add(text): DecidedTask(text) for text in (TEXT.format(1), TEXT.format(2))}
        # Each annotation's regions, by mention. They keep their offsets when the text changes.
        self.regions = {}
        # What no message has told Curaloop yet: pairs of a task and an annotation, or "text".
        self.unheard = set()
        # When each skip was made, and the tab that is open, with its curator and what they had saved by then.
        self.skips, self.tab = {}, None

    @initialize(first=readings, second=readings, sides=st.none() | sides, other=st.sampled_from([2, 2, 2, 1]))
    def a_task_is_done_twice(self, first, second, sides, other):
        self.submit(1, 1, first, "delivered")
        self.submit(1, other, second, "delivered")
        if sides:
            self.settle(1, sides)

    @rule(task=tasks, curator=curators, reading=readings, fate=fates)
    def submit(self, task, curator, reading, fate):
        marks = tuple(self._mark(task, mention, choice) for mention, choice in enumerate(reading))
        regions = [self._drawn(task, mark) for mark in marks]
        id = self._save(task, None, curator, regions, fate)
        time = next(self.clock)
        self.model[task].annotations[id] = Annotation(curator, marks, time, time, self.model[task].text)

    @rule(task=tasks, pick=picks, mention=mentions, choice=choices, fate=fates)
    def edit(self, task, pick, mention, choice, fate):
        if id := self._pick(task, pick):
            mark = self._mark(task, mention, choice)
            self._change(task, id, mention, mark, self._drawn(task, mark))
            self.press_update(task, pick, fate)

    @rule(task=tasks, pick=picks, fate=fates)
    def relabel(self, task, pick, fate):
        """Only "gout" has two labels. Its box keeps an id that the new label cannot have."""
        if (id := self._pick(task, pick)) and (mark := self.model[task].annotations[id].reading[1]):
            [label] = CONCEPTS.keys() - {mark.label}
            region, *boxes = self.regions[id][1]
            region = region | {"value": region["value"] | {"labels": [label]}, "origin": "prediction-changed"}
            held = next((b["value"]["text"][0].split()[0] for b in boxes if b["from_name"] == "concept"), "")
            kept = held if held in dict(CONCEPTS[label]) else ""
            self._change(task, id, 1, Mark(mark.words, label, kept), [region, *boxes])
            self.press_update(task, pick, fate)

    @rule(task=tasks, pick=picks, mention=mentions, concept=st.integers(0, 2), key=st.booleans(), fate=fates)
    def choose_in_the_picker(self, task, pick, mention, concept, key, fate):
        """By name. With `key`, a label's key is pressed next, and lands in the picker."""
        id, text = self._pick(task, pick), self.model[task].text
        if id and (mark := self.model[task].annotations[id].reading[mention]) and mark.words in text:
            chosen, name = CONCEPTS[mark.label][concept]
            items = [item for item in self.regions[id][mention] if item["from_name"] != "find"]
            context = {"result": [*items, box(items[0], name, control="find")]}
            [answer] = self.project.ask([{"id": task, "data": {"text": text}}], context=context)
            items = answer["result"] + [box(answer["result"][0], "2", control="find")] * key
            self._change(task, id, mention, mark._replace(concept=chosen), items)
            self.press_update(task, pick, fate)

    @rule(task=tasks, pick=picks, fate=fates)
    def press_update(self, task, pick, fate):
        if id := self._pick(task, pick):
            annotation = self.model[task].annotations[id]
            annotation.saved, annotation.text = next(self.clock), self.model[task].text
            self._save(task, id, annotation.curator, self.regions[id], fate)

    @rule(task=tasks, pick=picks, fate=fates)
    def delete(self, task, pick, fate):
        if id := self._pick(task, pick):
            del self.model[task].annotations[id]
            self.studio.fate = fate
            self.studio.delete(id)
            self._note(task, id, fate)

    @rule(task=tasks, curator=curators, fate=fates)
    def skip(self, task, curator, fate):
        """A skip comes with whatever was on the screen."""
        self.studio.fate = fate
        id = self.studio.save(task, None, curator, self._drawn(task, Mark("gout", "Disease")), skipped=True)
        self.skips[id] = next(self.clock)

    @rule(task=tasks, curator=curators)
    def open_the_page(self, task, curator):
        """It shows the curator's own last work, unless its words have left the text."""
        tab, own = Tab(self.suggester, self.studio, task, curator), self._own(task, curator)
        if own and all(mark.words in self.model[task].text for mark in own.reading if mark):
            assert sorted(_shown(tab)) == sorted(filter(None, own.reading)), "the page shows other work"
        self.tab = tab, curator, own and own.reading

    @rule(task=tasks, curator=curators, changes=st.dictionaries(mentions, choices), fate=fates)
    def save_on_the_page(self, task, curator, changes, fate):
        """In the tab that was left open, if there is one. A save is recorded whatever its webhook's fate."""
        if self.tab is None:
            self.open_the_page(task, curator)
        (tab, curator, seen), self.tab = self.tab, None
        task, own, before = tab.id, self._own(tab.id, curator), self.studio.back_up()
        self.studio.fate = fate
        try:
            self._correct(tab, changes)
            tab.submit()
        except Conflict:
            assert self.studio.held == before, "a refused save was written"
            return
        if self.studio.held == before:
            assert reading_of(_shown(tab)) == own.reading, "a change was not saved"
            return
        assert seen == (own and own.reading), "work that the tab never showed was saved over"
        saved = max(self.studio.held["tasks"][task]["annotations"], key=lambda one: one["updated_at"])
        id, time, decided = saved["id"], next(self.clock), self.model[task]
        created = own.created if own else self.skips.get(id, time)
        decided.annotations[id] = Annotation(curator, reading_of(_shown(tab)), created, time, decided.text)
        self.regions[id] = [
            [item for item in as_the_editor_saves(saved["result"]) if item["id"] in ids]
            for ids in ({mention["id"] for mention in _among(tab, ways)} for ways in MENTIONS)
        ]
        self.unheard.discard((task, id))

    @rule(task=tasks, reword=st.booleans())
    def change_the_text(self, task, reword):
        text = self.model[task].text
        self.model[task].text = text.replace("rash", "itch") if reword else f"Note. {text}"
        self.studio.retype(task, self.model[task].text)
        self.unheard.add((task, "text"))

    @rule(task=tasks, sides=sides)
    def settle(self, task, sides):
        """For each mention, the lead ticks one of the readings on the page, or none."""
        store, project = self.project.store, self.project.stored
        for found in [found for found in resolve(store, project, task_id=task) if found.disputed]:
            page = dispute(found)
            rows = [_marks(found.document.text, [row.option.span])[0] for row in page.differences]
            ticked = []
            for ways, side in zip(MENTIONS, sides, strict=True):
                offered = [number for number, mark in enumerate(rows) if mark.span in ways]
                ticked += offered[side % (len(offered) + 1) :][:1]
            seen = {"settles": page.revisions, "replaces": page.replaces}
            adjudicate(store, project, task, page.merge(ticked), author="lead", **seen)
            agreed = _marks(found.document.text, [row.option.span for row in page.agreed])
            self.model[task].decision = Decision(
                {
                    int(a.author): reading_of(_marks(a.document.text, a.document.spans))
                    for a in page.annotations
                },
                {opinion.annotation_id for opinion in found.opinions},
                reading_of(agreed + [rows[number] for number in ticked]),
            )

    @precondition(lambda self: self.studio.late)
    @rule(pick=picks)
    def webhook_comes_late(self, pick):
        event = self.studio.late.pop(pick % len(self.studio.late))
        self.studio.deliver(event)
        if event["action"] == "ANNOTATIONS_DELETED":
            self.unheard = {news for news in self.unheard if news[1] != event["annotations"][0]["id"]}
        elif event["annotation"] in self.studio.held["tasks"][event["task"]["id"]]["annotations"]:
            self.unheard.discard((event["task"]["id"], event["annotation"]["id"]))

    @rule(pick=st.integers(0, 30))
    def webhook_comes_again(self, pick):
        self.project.send(self.studio.sent[pick % len(self.studio.sent)])

    @rule()
    def sync(self):
        self.studio.sync()
        self.unheard.clear()

    @invariant()
    def export_is_what_was_decided_or_names_the_task(self):
        """Only a task with news that is still on its way, or was lost since the last sync, is excused."""
        export = Export(self.project.store, self.project.stored, Selection(rule=self.gold_rule))
        documents = {int(document.id): document for document in export.documents()}
        notes = export.notes()
        for id in self.model.keys() - {task for task, _ in self.unheard}:
            own = [note for note in notes if str(id) in re.findall(r"\d+", note.rpartition(": ")[2])]
            _check(self.model[id], documents.get(id), " ".join(own), self.gold_rule)

    def _own(self, task, curator):
        own = (one for one in self.model[task].annotations.values() if one.curator == curator)
        return max(own, key=lambda annotation: annotation.saved, default=None)

    def _correct(self, tab, changes):
        """Suggestions that are none of the three mentions go. With an empty box, the page's own concept stands."""
        tab.mentions = [mention for ways in MENTIONS for mention in _among(tab, ways)[:1]]
        for mention, choice in changes.items():
            mark, shown = self._mark(tab.id, mention, choice), _among(tab, MENTIONS[mention])
            if mark is None or mark.words not in tab.task["text"]:
                tab.remove(*shown)
                continue
            if shown and shown[0]["label"] != mark.label:
                tab.relabel(mark.words, mark.label)
            else:
                tab.mark(*mark.span)
            if mark.concept:
                tab.link(mark.words, *{mark.concept} - {"-"})

    def _mark(self, task, mention, choice):
        ways = [span for span in MENTIONS[mention] if span[0] in self.model[task].text]
        if choice is None:
            return None
        words, label = ways[choice[0] % len(ways)]
        return Mark(words, label, CONCEPTS[label][choice[1]][0])

    def _change(self, task, id, mention, mark, items):
        annotation = self.model[task].annotations[id]
        annotation.reading = (*annotation.reading[:mention], mark, *annotation.reading[mention + 1 :])
        self.regions[id][mention] = items

    def _drawn(self, task, mark):
        return linked(self.model[task].text, *mark)[: 2 if mark.concept else 1] if mark else []

    def _pick(self, task, pick):
        ids = list(self.model[task].annotations)
        return ids[pick % len(ids)] if ids else None

    def _save(self, task, id, curator, regions, fate):
        self.studio.fate = fate
        id = self.studio.save(task, id, curator, [item for region in regions for item in region])
        self.regions[id] = regions
        self._note(task, id, fate)
        if fate == "delivered" and not self.model[task].has_marks_on_lost_words:
            self.unheard.discard((task, "text"))
        return id

    def _note(self, task, id, fate):
        (self.unheard.discard if fate == "delivered" else self.unheard.add)((task, id))


def _among(tab, ways):
    return [mention for mention in tab.mentions if (tab.words(mention), mention["label"]) in ways]


def _shown(tab):
    shown = zip(tab.shown(), tab.mentions, strict=True)
    return [Mark(words, label, "-" if m["none"] else "|".join(ids)) for (words, label, *ids), m in shown]


def _marks(text, spans):
    return [Mark(text[span.start : span.end], span.label, "|".join(verdict_of(span))) for span in spans]


def _check(decided, document, notes, gold_rule):
    """Naming a task excuses it only for a cause that the model has too."""
    if not decided.annotations:
        assert document is None, "a task with no annotation is exported"
        return
    marks = _marks(document.text, document.spans) if document else []
    assert all(any(mark.span in ways for ways in MENTIONS) for mark in marks), "a span is on other words"
    if re.search("do(es)? not fit the text", notes):
        assert decided.has_marks_on_lost_words, "readable work is left out"
    elif "older text" in notes:
        assert decided.has_work_on_an_older_text, "current work is called old"
    else:
        assert document and document.text == decided.text, "the text is not the task's, and nothing says so"
        assert ("two annotations" in notes) == decided.has_two_by_one_curator, "a double is not reported"
        expected, is_open = decided.gold(gold_rule)
        assert sorted(marks) == sorted(expected), f"the export under {gold_rule} is not what was decided"
        assert ("nobody has settled" in notes) == is_open, "the wrong tasks are open"
