"""Turns the fixes that a finding's instances ask for into edits of the one source that they share."""

from collections import defaultdict
from dataclasses import dataclass, replace

from .architecture import Architecture
from .findings import Finding, Sighting, places_of_fix
from .report import Edit, Fix


@dataclass(frozen=True)
class Proposal:
    """What the sightings ask for at one place, or at one set of places."""

    fixes: tuple[Fix, ...]
    sightings: tuple[Sighting, ...]

    @property
    def summary(self) -> str:
        return "; ".join(dict.fromkeys(fix.summary for fix in self.fixes))


def condition_for(askers: set[Architecture], built: set[Architecture]) -> str | None:
    """None if every architecture of the build asks."""
    asking = sorted({each.macro for each in askers})
    others = {each.macro for each in built} - set(asking)
    if not others:
        return None
    if max(others) < asking[0]:
        return f"__CUDA_ARCH__ >= {asking[0]}"
    return " || ".join(f"__CUDA_ARCH__ == {macro}" for macro in asking)


def guard(edit: Edit, condition: str | None) -> Edit:
    """An architecture that does not need a wait or a fence may not have the instruction."""
    if not condition or edit.is_portable:
        return edit
    return replace(edit, text=f"#if {condition}\n{edit.text}\n#endif")


def combine(sightings: list[Sighting]) -> Proposal:
    built = {architecture for sighting in sightings for architecture in sighting.unit.architectures}
    askers: dict[Edit, set[Architecture]] = defaultdict(set)
    fixes = []
    for sighting in sightings:
        assert sighting.issue.fix
        fixes.append(sighting.issue.fix)
        for edit in sighting.issue.fix.edits:
            askers[edit].add(sighting.architecture)
    guarded = [
        Fix(fix.summary, tuple(guard(edit, condition_for(askers[edit], built)) for edit in fix.edits))
        for fix in dict.fromkeys(fixes)
    ]
    return Proposal(tuple(guarded), tuple(sightings))


def proposals_for(finding: Finding) -> list[Proposal]:
    """Alternatives, the likeliest to mend all instances first."""
    groups = defaultdict(list)
    for sighting in finding.sightings if finding.is_fixable else ():
        groups[places_of_fix(sighting.issue)].append(sighting)
    return [combine(group) for group in sorted(groups.values(), key=len, reverse=True)]
