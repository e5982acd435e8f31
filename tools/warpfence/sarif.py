"""One SARIF 2.1.0 run over all files, in the form that GitHub's code scanning reads."""

import json
import os
from pathlib import Path
from urllib.parse import quote

from .findings import Finding
from .layout import LINE_END, lay_out, plans_for
from .outcome import Outcome, count_verdicts
from .proposals import Proposal, proposals_for
from .report import Json, Place
from .rules import Rule
from .wording import extent_of, notes_of

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
ROOT = "%SRCROOT%"
LEVELS = {"error": "error", "incomplete": "note"}


def message(text: str) -> Json:
    """Viewers read [text](target) as a link, and {0} as a place for an argument."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


class Log:
    def __init__(self, outcome: Outcome, rules: list[Rule], has_baseline: bool) -> None:
        self._outcome, self._rules, self._has_baseline = outcome, rules, has_baseline

    def _artifact(self, path: Path) -> Json:
        if not path.is_relative_to(self._outcome.root):
            return {"uri": path.as_uri()}
        return {"uri": quote(os.fsencode(path.relative_to(self._outcome.root))), "uriBaseId": ROOT}

    def _region(self, place: Place) -> Json:
        """clang counts bytes, and SARIF characters."""
        if not place.column:
            return {"startLine": place.line}
        before = self._outcome.sources.line(place.file, place.line, place.column)
        return {"startLine": place.line, "startColumn": len(before) + 1}

    def _location(self, place: Place) -> Json:
        return {
            "physicalLocation": {
                "artifactLocation": self._artifact(place.file),
                "region": self._region(place),
            }
        }

    def _fix(self, proposal: Proposal) -> Json:
        changes = []
        for file, plan in plans_for(proposal.fixes).items():
            content = self._outcome.sources.content(file)
            texts: dict[int, bytes] = {}
            for insertion in lay_out(content, plan):
                texts[insertion.offset] = texts.get(insertion.offset, b"") + insertion.text
            replacements = []
            for offset, text in texts.items():
                lines = LINE_END.split(content[:offset])
                start = self._region(Place(file, len(lines), len(lines[-1]) + 1))
                region = start | {"endLine": start["startLine"], "endColumn": start["startColumn"]}
                replacements.append({"deletedRegion": region, "insertedContent": {"text": text.decode()}})
            changes.append({"artifactLocation": self._artifact(file), "replacements": replacements})
        return {"description": message(proposal.summary), "artifactChanges": changes}

    def _main_place(self, finding: Finding) -> Place:
        """Code scanning shows a result only if it lies in the repository."""
        issue, sighting = finding.issue, finding.sightings[0]
        callers = [frame.place for frame in reversed(issue.second.frames)] if issue.second else []
        launches = [launch.place for launch in sighting.kernel.launches if launch.place]
        places = [issue.place, *callers, sighting.kernel.place, *launches, Place(sighting.unit.source, 1)]
        return next((place for place in places if place.file.is_relative_to(self._outcome.root)), issue.place)

    def _result(self, finding: Finding) -> Json:
        issue = finding.issue
        proposals = proposals_for(finding)
        sentences = [issue.message, f"Seen {extent_of(finding)}"]
        if proposals:
            sentences.append(f"Fix: {proposals[0].summary}")
        elif issue.is_fault and finding.no_fix:
            sentences.append(f"No fix: {finding.no_fix}")
        result = {
            "ruleId": issue.rule,
            "ruleIndex": [rule.name for rule in self._rules].index(issue.rule),
            "level": LEVELS.get(issue.status, "warning"),
            "message": message(". ".join(sentences) + "."),
            "locations": [self._location(self._main_place(finding))],
            "relatedLocations": [
                self._location(note.place) | {"id": number, "message": message(note.text)}
                for number, note in enumerate(notes_of(finding), 1)
            ],
            "partialFingerprints": {"primaryLocationLineHash": finding.fingerprints[0]},
            "properties": {"status": issue.status},
        }
        if proposals:
            result["fixes"] = [self._fix(proposals[0])]
        if self._has_baseline:
            result["baselineState"] = "unchanged" if finding.state == "known" else "new"
        return result

    def run(self) -> Json:
        outcome = self._outcome
        rules = [
            {
                "id": rule.name,
                "shortDescription": message(rule.summary),
                "fullDescription": message(rule.summary),
                "help": {"text": rule.help, "markdown": rule.help},
                "properties": {"tags": ["correctness", "cuda"]},
            }
            for rule in self._rules
        ]
        failures = [
            {
                "level": "error",
                "message": message(f"not checked: {unread.error}"),
                "locations": [{"physicalLocation": {"artifactLocation": self._artifact(unread.source)}}],
            }
            for unread in outcome.unread
        ]
        return {
            "tool": {"driver": {"name": "warpfence", "semanticVersion": outcome.version, "rules": rules}},
            "originalUriBaseIds": {ROOT: {"uri": outcome.root.as_uri().rstrip("/") + "/"}},
            "columnKind": "unicodeCodePoints",
            "invocations": [{"executionSuccessful": not failures, "toolExecutionNotifications": failures}],
            # GitHub ignores `suppressions`, so an accepted finding is left out.
            "results": [self._result(each) for each in outcome.findings if each.state != "accepted"],
            "properties": {"kernels": dict(sorted(count_verdicts(outcome.compilations).items()))},
        }


def format_sarif(outcome: Outcome, rules: list[Rule], has_baseline: bool) -> str:
    log = {"$schema": SCHEMA, "version": "2.1.0", "runs": [Log(outcome, rules, has_baseline).run()]}
    return json.dumps(log, indent=1) + "\n"
