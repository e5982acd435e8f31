"""One HTML page over all files. It needs no script, server or other file."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from html import escape
from pathlib import Path

from .files import relative_to
from .findings import Finding
from .layout import insert, lay_out, plans_for
from .outcome import Outcome, count_verdicts
from .proposals import Proposal, proposals_for
from .report import Place
from .rules import Rule
from .wording import coverage_of, extent_of, listed, notes_of

STYLE = Path(__file__).with_name("page.css")
POLICY = "default-src 'none'; style-src 'unsafe-inline'"
CONTEXT = 2
MAX_LINE = 300
COLUMNS = ("unsafe", "incomplete", "empty", "skipped", "clean")


def row(number: object, text: str, kind: str = "") -> str:
    return f'<tr class="{kind}"><th>{number}</th><td>{escape(text[:MAX_LINE])}</td></tr>'


class Page:
    def __init__(self, outcome: Outcome, rules: list[Rule]) -> None:
        self._outcome, self._sources = outcome, outcome.sources
        self._summaries = {rule.name: rule.summary for rule in rules}

    def _name(self, path: Path) -> str:
        return escape(relative_to(path, self._outcome.root))

    def _position(self, place: Place) -> str:
        return f"{self._name(place.file)}:{place.line}"

    def _box(self, title: str, rows: list[str]) -> str:
        return f'<div class="source"><p>{title}</p><table>{"".join(rows)}</table></div>'

    def _excerpts(self, marks: dict[Place, list[tuple[str, str]]]) -> Iterator[str]:
        """The marked lines of each file, with a few round them. A mark is a class and a label."""
        for file in dict.fromkeys(place.file for place in marks):
            count = len(self._sources.lines(file))
            marked = [place.line for place in marks if place.file == file]
            near = {number for line in marked for number in range(line - CONTEXT, line + CONTEXT + 1)}
            shown = sorted(number for number in near if 1 <= number <= count)
            rows: list[str] = []
            for number in shown:
                if rows and number - 1 not in near:
                    rows.append(row("⋮", ""))
                text = self._sources.line(file, number).expandtabs(4)
                labels = marks.get(Place(file, number), [])
                rows.append(row(number, text, labels[0][0] if labels else ""))
                indent = " " * (len(text) - len(text.lstrip()))
                rows += [row("", f"{indent}↑ {label}", f"{kind} label") for kind, label in labels if label]
            yield self._box(self._name(file), rows)

    def _patch(self, proposal: Proposal) -> Iterator[str]:
        for file, plan in plans_for(proposal.fixes).items():
            content = self._sources.content(file)
            old, new = (
                [line.decode(errors="replace").expandtabs(4) for line in text.splitlines()]
                for text in (content, insert(content, lay_out(content, plan)))
            )
            rows: list[str] = []
            for hunk in SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(1):
                rows += [row("⋮", "")] if rows else []
                for change, start, end, new_start, new_end in hunk:
                    if change == "equal":
                        rows += [row(index + 1, old[index]) for index in range(start, end)]
                    else:
                        rows += [row("+", line, "added") for line in new[new_start:new_end]]
            yield self._box(self._name(file), rows)

    def _finding(self, finding: Finding, is_open: bool) -> Iterator[str]:
        issue = finding.issue
        kind = "unsafe" if issue.is_fault else "incomplete"
        subject = f"<code>{escape(issue.variable)}</code>" if issue.variable else ""
        yield f"<details{' open' if is_open else ''}><summary>"
        yield f'<span class="badge {kind}">{escape(issue.rule)}</span>'
        yield f"<h3>{self._position(issue.place)}</h3>{subject}</summary>"
        yield f"<p>{escape(issue.message)}</p>"
        yield f'<p class="quiet">{escape(self._summaries[issue.rule])} Seen {escape(extent_of(finding))}.</p>'
        marks = {issue.place.whole_line: [("second", "")]}
        for note in notes_of(finding):
            marks.setdefault(note.place.whole_line, []).append(("first", note.text))
        yield from self._excerpts(marks)
        if proposals := proposals_for(finding):
            yield f"<p><b>Fix:</b> {escape(proposals[0].summary)}</p>"
            yield from self._patch(proposals[0])
        elif issue.is_fault and finding.no_fix:
            yield f"<p><b>No fix:</b> {escape(finding.no_fix)}</p>"
        yield "</details>"

    def _section(self, title: str, findings: list[Finding], is_open: bool = False) -> Iterator[str]:
        if findings:
            yield f"<h2>{title}</h2>"
        for finding in findings:
            yield from self._finding(finding, is_open)

    def _counts(self) -> Iterator[str]:
        outcome = self._outcome
        faults = outcome.faults("new")
        yield '<ul class="counts">'
        for count, label, kind in (
            (len(faults), "Findings", "unsafe"),
            (sum(finding.is_fixable for finding in faults), "With a fix", "added"),
            (len(outcome.doubts("new")), "Places not checked", "incomplete"),
            (len(outcome.unread), "Files not checked", "unsafe"),
            (sum(finding.state != "new" for finding in outcome.findings), "Known or accepted", "none"),
        ):
            yield f'<li class="{kind if count else "none"}"><small>{label}</small><b>{count}</b></li>'
        yield "</ul>"

    def _unread(self) -> Iterator[str]:
        if self._outcome.unread:
            yield "<h2>Files not checked</h2>"
        for unread in self._outcome.unread:
            which = f" for {listed(list(unread.architectures))}" if unread.architectures else ""
            yield f"<p><b><code>{self._name(unread.source)}</code></b>{which}<br>"
            yield f"<code>{escape(unread.error)}</code></p>"

    def _files(self) -> Iterator[str]:
        yield '<h2>Kernels by file</h2><div class="wide"><table class="list"><tr><th>File</th>'
        yield "".join(f"<th>{column}</th>" for column in ("architectures", *COLUMNS)) + "</tr>"
        for source, compilations in self._outcome.by_file.items():
            counts = count_verdicts(compilations)
            counts["clean"] += counts["proved"]
            checked = sorted({each.architecture for each in compilations if not each.error})
            names = " ".join(str(each).removeprefix("sm_") for each in checked) or "not checked"
            yield f'<tr><td><code>{self._name(source)}</code></td><td class="quiet">{names}</td>'
            yield "".join(f'<td class="{column}">{counts[column] or ""}</td>' for column in COLUMNS) + "</tr>"
        yield "</table></div>"

    def lines(self) -> Iterator[str]:
        outcome = self._outcome
        title = f"warpfence: {escape(outcome.root.name)}"
        yield '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        yield '<meta name="viewport" content="width=device-width,initial-scale=1">'
        yield f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        yield f"<title>{title}</title><style>{STYLE.read_text(encoding='utf-8')}</style></head><body>"
        yield f'<h1>{title}</h1><p class="quiet">warpfence {outcome.version} {coverage_of(outcome)}.</p>'
        yield from self._counts()
        yield from self._unread()
        yield from self._section("Findings", outcome.faults("new"), is_open=True)
        yield from self._section("Places not checked", outcome.doubts("new"))
        yield from self._section("In the baseline", outcome.faults("known") + outcome.doubts("known"))
        yield from self._section(
            "Accepted in the source", outcome.faults("accepted") + outcome.doubts("accepted")
        )
        yield from self._files()
        yield "</body></html>"


def format_page(outcome: Outcome, rules: list[Rule]) -> str:
    return "\n".join(Page(outcome, rules).lines()) + "\n"
