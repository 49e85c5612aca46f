"""A lead who mends a project, with a stand-in for Label Studio's API under their token."""

from copy import deepcopy

from backend.jobs import mending
from backend.loop.mending import orders
from backend.loop.mending.asking import Typed, rule_for
from backend.loop.mending.planning import Scope, preview
from backend.reports.mends import report
from backend.studio import payloads
from backend.studio.mending import checked
from tests.backend.page import StudioAs

LEAD = 9


class Killed(BaseException):
    """The process has died, so nothing after this runs."""


class LeadsStudio(StudioAs):
    """With `dies_after`, the process dies once Label Studio has stored that many more annotations."""

    dies_after = None

    def __init__(self, studio):
        super().__init__(studio, LEAD)
        self.same_project = studio.same_project

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def tasks(self, _, ids):
        held = self.studio.held["tasks"]
        return [payloads.check(payloads.Task, deepcopy(held[id])) for id in ids if id in held]

    def change_annotation(self, id, fields):
        saved = super().change_annotation(id, fields)
        if self.dies_after is not None:
            self.dies_after = self.dies_after - 1 or None
            if self.dies_after is None:
                raise Killed
        return saved


class Lead:
    def __init__(self, studio):
        self.api, self.project, self.store = LeadsStudio(studio), studio.project, studio.project.store

    def preview(self, action, words="", scope=Scope(), **more):  # noqa: B008
        project = self.project.stored
        rule = checked(project, rule_for(self.store, project, Typed(action, words, **more)))
        return preview(self.store, project, rule, scope)

    def confirm(self, mend, note=""):
        orders.confirm(self.store, self.project.stored, mend, note)
        return self.go_on(mend)

    def mend(self, *typed, note="", **more):
        return self.confirm(self.preview(*typed, **more), note)

    def undo(self, mend):
        orders.undo(self.store, self.project.stored, mend)
        return self.go_on(mend)

    def go_on(self, mend):
        """As the worker does."""
        assert mending.run(self.store, self.api, mend.project_id)
        return report(self.store, mend)
