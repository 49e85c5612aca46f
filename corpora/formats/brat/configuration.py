"""The configuration files without which brat marks every annotation of an export as an error."""

from collections.abc import Iterator

from corpora.formats.brat.names import coded_name, word


class Configuration:
    """Gathers the names that an export uses. All but those in `shown` are as the files spell them."""

    def __init__(self) -> None:
        self.entities: set[str] = set()
        self.relations: dict[str, set[str]] = {}
        self.events: dict[str, set[str]] = {}
        self.attributes: dict[str, set[str]] = {}
        self.shown: dict[str, str] = {}

    def name(self, name: str) -> str:
        """The name for the files. brat is told to show the true one in its place."""
        coded = coded_name(name)
        if coded != word(name):
            self.shown[coded] = " ".join(name.replace("|", "¦").split())
        return coded

    def files(self) -> Iterator[tuple[str, bytes]]:
        lines = ["[entities]", *sorted(self.entities - self.events.keys()), "", "[relations]"]
        lines.append("<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>")
        for name, roles in sorted(self.relations.items()):
            lines.append(f"{name}\t" + ", ".join(f"{role}:<ANY>" for role in sorted(roles)))
        lines += ["", "[events]"]
        for name, roles in sorted(self.events.items()):
            lines.append(f"{name}\t" + ", ".join(f"{role}*:<ANY>" for role in sorted(roles)))
        lines += ["", "[attributes]"]
        for name, values in sorted(self.attributes.items()):
            lines.append(f"{name}\tArg:<ANY>" + (f", Value:{'|'.join(sorted(values))}" if values else ""))
        yield "annotation.conf", "\n".join((*lines, "")).encode()
        if self.shown:
            labels = (f"{coded} | {name}" for coded, name in sorted(self.shown.items()))
            yield "visual.conf", "\n".join(("[labels]", *labels, "", "[drawing]", "")).encode()
