"""Three changes of guideline, made in the browser and by a script that shares no code with Curaloop."""

from itertools import product

from playwright.sync_api import expect

DROPPED = (("patients", "Species"), ("tumor", "Disease"))


def task_of(text, mentions, relations):
    """A finished task to import. A mention is (start, end, label, ids), and a relation (type, id, id)."""
    result, regions = [], {}
    for number, (start, end, label, ids) in enumerate(mentions):
        region, place = {"id": f"r{number}", "to_name": "text"}, {"start": start, "end": end}
        value = place | {"text": text[start:end], "labels": [label]}
        result.append(region | {"from_name": "label", "type": "labels", "value": value})
        if ids:
            result.append(
                region | {"from_name": "concept", "type": "textarea", "value": place | {"text": ids}}
            )
        regions.setdefault(tuple(ids), region["id"])
    lines = {}
    for type, *ends in relations:
        if all((end,) in regions for end in ends) and ends[0] != ends[1]:
            lines.setdefault(tuple(regions[end,] for end in ends), []).append(type)
    for (first, second), types in lines.items():
        result.append(
            {"type": "relation", "from_id": first, "to_id": second, "direction": "bi", "labels": types}
        )
    return {
        "data": {"text": text},
        "annotations": [{"result": result, "lead_time": 60, "ground_truth": False}],
    }


def in_label_studio(task):
    [annotation] = task["annotations"]
    items = annotation["result"]
    ids = {
        i["id"]: [line.split()[0] for line in i["value"]["text"]] for i in items if i["type"] == "textarea"
    }
    mentions = {
        (i["value"]["start"], i["value"]["end"], *i["value"]["labels"], frozenset(ids.get(i["id"], ())))
        for i in items
        if i["type"] == "labels"
    }
    relations = {
        (type, frozenset(ends))
        for i in items
        if i["type"] == "relation"
        for type, *ends in i.get("curaloop", {}).get("concepts")
        or product(i["labels"], ids[i["from_id"]], ids[i["to_id"]])
    }
    return task["data"]["text"], mentions, relations


def in_export(record):
    ids = {span["id"]: span.get("concepts", ()) for span in record.get("spans", ())}
    mentions = {(s["start"], s["end"], s["label"], frozenset(ids[s["id"]])) for s in record.get("spans", ())}
    relations = {
        (line["type"], frozenset(ends))
        for line in record.get("relations", ())
        for meant in [line.get("attributes", {}).get("concepts")]
        for ends in ([meant] if meant else product(*(ids[end] for end in line["arguments"])))
    }
    return record["text"], mentions, relations


def by_script(work, wrong, right):
    text, mentions, relations = work

    def put_right(ids):
        return frozenset(right if id == wrong else id for id in ids)

    kept = {
        (start, end, label, put_right(ids))
        for start, end, label, ids in mentions
        if (text[start:end].lower(), label) not in DROPPED
    }
    concepts = {id for *_, ids in kept for id in ids}
    related = {(type, put_right(ends)) for type, ends in relations}
    return text, kept, {(type, ends) for type, ends in related if len(ends) == 2 and ends <= concepts}


def in_browser(page, wrong, right):
    """From any page of the project's dashboard. Give the number of actions: a click, a key, or typing in one box."""
    actions = []

    def click(role, name):
        actions.append(page.get_by_role(role, name=name, exact=isinstance(name, str)).click())

    def type_in(label, words):
        box = page.get_by_label(label, exact=True)
        if not box.evaluate("box => box.autofocus"):
            actions.append(box.click())
        actions.append(box.fill(words))

    def enter():
        with page.expect_navigation():
            actions.append(page.keyboard.press("Enter"))

    for words, _ in DROPPED:
        click("link", "Concordance")
        type_in("Words", words)
        enter()
        click("button", "Remove")
        expect(page.get_by_label("Note for curators")).to_be_focused()
        enter()
    click("link", "Concordance")
    type_in("Concept", wrong)
    enter()
    type_in("New concept", right)
    enter()
    expect(page.get_by_label("Note for curators")).to_be_focused()
    enter()
    expect(page.get_by_text("It changed")).to_be_visible(timeout=900_000)
    return len(actions)


def undo_in_browser(page):
    for number in (3, 2, 1):
        page.get_by_role("link", name="Guidelines").click()
        page.get_by_role("link", name=f"Mend {number}").click()
        page.get_by_role("button", name="Undo").click()
        expect(page.get_by_text("Restored:")).to_be_visible(timeout=900_000)
