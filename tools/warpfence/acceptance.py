"""The two ways to let a finding pass: a comment on its line, and a baseline of those that are known."""

import json
import re
from pathlib import Path

from .failure import Failure
from .files import Sources, relative_to
from .findings import Finding, Sighting

ACCEPT = re.compile(r"(?://|/\*).*?\bwarpfence:\s*accept\b(?:\s*\(([^)]*)\))?")
STRING = re.compile(r'"(?:\\.|[^"\\])*"')
BASELINE_FORMAT = "warpfence-baseline"
BASELINE_VERSION = 1


def is_accepted(sighting: Sighting, sources: Sources) -> bool:
    place = sighting.issue.place
    match = ACCEPT.search(STRING.sub("", sources.line(place.file, place.line)))
    return bool(match and (match[1] is None or sighting.issue.rule in re.split(r"[\s,]+", match[1])))


def classify(findings: list[Finding], sources: Sources, baseline: frozenset[str]) -> None:
    for finding in findings:
        if any(is_accepted(sighting, sources) for sighting in finding.sightings):
            finding.state = "accepted"
        elif baseline.issuperset(finding.fingerprints):
            finding.state = "known"


def read_baseline(path: Path) -> frozenset[str]:
    try:
        content = json.loads(path.read_bytes())
        if (content["format"], content["version"]) != (BASELINE_FORMAT, BASELINE_VERSION):
            raise ValueError(f"it is not of format {BASELINE_FORMAT}, version {BASELINE_VERSION}")
        return frozenset(each for entry in content["findings"] for each in entry["fingerprints"])
    except OSError as error:
        raise Failure(
            f"cannot read the baseline {path}: {error.strerror}. --write-baseline makes one"
        ) from error
    except (KeyError, TypeError) as error:
        raise Failure(f"{path} is not a baseline that --write-baseline made") from error
    except (ValueError, RecursionError) as error:
        raise Failure(f"{path} is not a usable baseline: {error}") from error


def format_baseline(findings: list[Finding], root: Path) -> str:
    """Only the fingerprints are read back. The rest is for whoever reviews the file."""
    entries = [
        {
            "rule": finding.issue.rule,
            "file": relative_to(finding.issue.place.file, root),
            "variable": finding.issue.variable,
            "fingerprints": sorted(finding.fingerprints),
        }
        for finding in findings
        if finding.state != "accepted"
    ]
    content = {"format": BASELINE_FORMAT, "version": BASELINE_VERSION, "findings": entries}
    return json.dumps(content, indent=1) + "\n"
