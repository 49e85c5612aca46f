from dataclasses import replace

from backend.loop.articles.cutting import as_tasks
from corpora import Span
from tests.backend.articles import CUT_AT, article


def test_short_form_is_found_and_linked_by_its_definition_in_another_section(project, suggester):
    project.setup()
    pipeline = suggester.pipeline(project.stored)
    *_, results = as_tasks(article(), CUT_AT)

    def concepts(document):
        assert (document.text, document.meta.keys() - results.meta.keys()) == (results.text, set())
        return {document.text[span.start : span.end]: span.concepts for span in document.spans}

    shared, alone = map(concepts, pipeline.suggest([results, replace(results, meta={})]))
    assert shared["AS"] == ("MESH:D013167",) != alone.get("AS")
    [cached] = pipeline.start([results])
    assert max(span.end for span in cached.spans) <= len(results.text)
    assert concepts(pipeline.finish(results, cached)) == shared

    at = results.text.index("AS")
    drawn = replace(results, spans=(Span(at, at + 2, "Disease"),))
    assert concepts(pipeline.link(drawn)) == {"AS": shared["AS"]}
