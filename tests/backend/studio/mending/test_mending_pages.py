"""The concordance, a mend's page and the audit's buttons, and the same from the command line."""

import json
from contextlib import nullcontext

from lxml import html
from typer.testing import CliRunner

from backend.cli import mend as commands
from backend.cli import term_commands
from backend.cli.app import app
from backend.jobs import mending
from tests.backend.lines import FEVER, GOUT

TEXT = "Severe gout <b>, and gout again in week {}."
PAGE = "/projects/1/concordance"


def read(response):
    page = html.fromstring(response.text)
    return page, " ".join(page.text_content().split())


def press(client, response, untick=(), **pressed):
    """Send the page's form as a browser would, with these fields and this button."""
    [form] = read(response)[0].xpath("//form[@method='post']")
    fields = [(name, value) for name, value in form.form_values() if name not in pressed]
    data = {}
    for name, value in (*fields, *pressed.items()):
        if name != "line" or value not in untick:
            data.setdefault(name, []).append(value)
    return client.post(form.action or response.request.url, data=data, follow_redirects=True)


def marked(studio):
    return [len(words) for words in studio.exported().values()]


def test_concordance_groups_the_lines_by_how_they_were_treated(client, studio):
    studio.save(TEXT.format(1), f"gout={GOUT}")
    studio.save(TEXT.format(2), "Severe gout")
    page, words = read(client.get(f"{PAGE}?words=GOUT"))
    groups = [
        (" ".join(b.xpath("string(tr[1])").split()), len(b) - 1)
        for b in page.xpath("//*[@class='lines']/tbody")
    ]
    assert groups == [(f"Disease Gout {GOUT}", 1), ("Not marked", 2), ("Inside another mention", 1)]
    assert "gout <b>, and" in words
    assert "CURALOOP_LABEL_STUDIO_TOKEN" in words
    for query, lines in (("concept=gout", 1), ("words=gout&unmarked=1", 2), ("words=Gout&match_case=on", 0)):
        assert len(read(client.get(f"{PAGE}?{query}"))[0].xpath("//*[@class='excerpt']")) == lines
    assert [client.get(f"{PAGE}?{query}").status_code for query in ("", "words=-", "label=x")] == [
        200,
        422,
        422,
    ]


def test_lines_that_were_unticked_on_any_page_are_left_out(client, studio, lead, token, monkeypatch):
    monkeypatch.setattr("backend.web.dashboard.checking.concordance.PAGE_SIZE", 2)
    for week in range(4):
        studio.save(TEXT.format(week), "gout")
    second = press(client, client.get(f"{PAGE}?words=gout&label=Disease"), ["1-7-11"], **{"from": "3"})
    preview = press(client, second, ["4-7-11"], action="remove")
    assert "This will change 2 mentions in 2 annotations of 2 tasks" in read(preview)[1]
    assert marked(studio) == [1, 1, 1, 1]
    done = press(client, preview, note="Too vague.")
    assert ("It changed 2 mentions" in read(done)[1], marked(studio)) == (True, [1, 0, 0, 1])
    assert "No guideline stands" in client.get("/projects/1/guidelines").text
    press(client, done, undo="")
    assert marked(studio) == [1, 1, 1, 1]


def test_large_mend_waits_for_the_worker_and_shows_how_far_it_is(client, studio, lead, token):
    for week in range(6):
        studio.save(TEXT.format(week), f"gout={GOUT}")
    preview = press(client, client.get(f"{PAGE}?concept={GOUT}"), to_concept="Fever")
    running = press(client, preview, note="A slip.")
    assert (running.status_code, "0 of 6 annotations" in read(running)[1]) == (202, True)
    mending.run(lead.store, lead.api, studio.project.stored.id)
    assert "It changed 6 mentions" in read(client.get(running.request.url))[1]
    assert f"Give {FEVER} to a mention" in client.get("/projects/1/guidelines").text
    assert "A slip." in client.get("/projects/1/publish").text


def test_without_a_token_a_mend_says_what_is_needed(client, studio):
    studio.save(TEXT.format(1), "gout")
    refused = press(client, press(client, client.get(f"{PAGE}?words=gout"), action="remove"))
    assert (refused.status_code, "CURALOOP_LABEL_STUDIO_TOKEN" in refused.text, marked(studio)) == (
        422,
        True,
        [1],
    )


def test_audit_mends_one_finding_or_all_of_its_kind_and_keeps_its_place(client, studio, token, monkeypatch):
    monkeypatch.setattr("backend.web.dashboard.report_cache.PATIENCE_SECONDS", 120)
    for week in range(3):
        studio.save(TEXT.format(week), f"gout={GOUT}")

    def push(name):
        button = read(client.get("/projects/1/audit?kind=unmarked"))[0].xpath(f"//button[@name='{name}']")[1]
        address, _, anchor = button.get("formaction").partition("#")
        assert anchor == "row-2"
        return client.post(
            f"/projects/1/audit{address}", data={name: button.get("value")}, follow_redirects=True
        )

    back = push("mend")
    assert (back.request.path, back.request.args["kind"], sorted(marked(studio))) == (
        "/projects/1/audit",
        "unmarked",
        [1, 1, 2],
    )
    done = read(press(client, push("mend_all")))[0]
    assert marked(studio) == [2, 2, 2]
    assert done.xpath("//a[.='Back to the audit']/@href") == ["/projects/1/audit?kind=unmarked&page=1#row-2"]


def test_commands_list_mend_and_undo(studio, store, token, monkeypatch):
    def run(*arguments):
        result = CliRunner().invoke(app, [*arguments, "--project", "1"], catch_exceptions=False)
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    for module in (commands, term_commands):
        monkeypatch.setattr(module, "open_store", lambda: nullcontext(store))
    studio.save(TEXT.format(1), "gout")
    assert "curaloop mend apply --project 1 --term gout --remove" in run("terms", "block", "gout")
    removal = "mend", "apply", "--term", "gout", "--remove"
    assert "Severe [gout]" in run(*removal)
    counts = {"mentions": 1, "annotations": 1, "left": []}
    assert ((counts | {"number": None}).items() <= run(*removal, "--json").items(), marked(studio)) == (
        True,
        [1],
    )
    assert (counts | {"number": 1}).items() <= run(*removal, "--yes", "--note", "Vague.", "--json").items()
    assert (marked(studio), "Vague." in run("mend", "list")) == ([0], True)
    assert ("Restored: 1 mention" in run("mend", "undo", "1"), marked(studio)) == (True, [1])
