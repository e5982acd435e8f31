"""Compiles a batch of kernels with and without the plugin, runs them, and names what happened to each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from batch import Build, BuildFailure, Report, Run, Tools, code_by_kernel, compile_kernels, run_kernels
from launches import Launch, launches_in
from outcomes import Finding, classify, severity_of
from render import as_drawn, as_plainly_read
from tree import Kernel, has_one_reading

Kernels = Mapping[int, Kernel]
RunsByKernel = dict[int, dict[Launch, Run]]


@dataclass(frozen=True)
class Outcome:
    finding: Finding
    layout: str  # of the build that ended worst
    messages: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()  # "proved", "packed by auto", "packed by always"


def compile_with_plugin(tools: Tools, kernels: Kernels, level: str, layout: str) -> Build:
    options = ["-mllvm", f"-warpfence-layout={layout}", "-mllvm", "-warpfence-report=."]
    return compile_kernels(tools, kernels, as_drawn, [level, *tools.plugin, *options])


def launches_for(kernel: Kernel, *reports: Report) -> list[Launch]:
    proved = [shape for report in reports if report.is_proved for shape in report.shapes]
    return launches_in(kernel, dict.fromkeys([*kernel.shapes, *proved]))


def run_always(
    tools: Tools, kernels: Kernels, auto: Build, always: Build, known: RunsByKernel
) -> RunsByKernel:
    """Runs only what differs from the `known` runs under `auto`."""
    old, new = code_by_kernel(auto.ptx), code_by_kernel(always.ptx)
    assert set(new) == set(always.reports)
    reused = {index: known[index] if new[index] == old[index] else {} for index in new}
    wanted = {
        index: [launch for launch in launches_for(kernels[index], report) if launch not in reused[index]]
        for index, report in always.reports.items()
    }
    return {
        index: reused[index] | runs for index, runs in run_kernels(tools, always, kernels, wanted).items()
    }


def run_plain_readings(tools: Tools, kernels: Kernels, auto: Build, before: RunsByKernel) -> RunsByKernel:
    wanted = {}
    for index, kernel in kernels.items():
        faulty = [
            launch for launch in launches_in(kernel, kernel.shapes) if before[index][launch].result != "clean"
        ]
        if faulty and auto.reports[index].verdict == "repaired" and has_one_reading(kernel):
            wanted[index] = faulty
    build = compile_kernels(tools, {index: kernels[index] for index in wanted}, as_plainly_read, ["-O0"])
    return run_kernels(tools, build, kernels, wanted)


def run_and_classify(tools: Tools, kernels: Kernels, builds: Mapping[str, Build]) -> list[Outcome]:
    auto = builds["auto"]
    reports = {
        index: {layout: build.reports[index] for layout, build in builds.items() if index in build.reports}
        for index in kernels
    }
    # Unoptimised, since the optimiser can erase a race.
    source = compile_kernels(tools, kernels, as_drawn, ["-O0"])
    wanted = {index: launches_for(kernel, *reports[index].values()) for index, kernel in kernels.items()}
    before = run_kernels(tools, source, kernels, wanted)
    after = {"auto": run_kernels(tools, auto, kernels, wanted)}
    after["always"] = run_always(tools, kernels, auto, builds["always"], after["auto"])
    plain = run_plain_readings(tools, kernels, auto, before)

    def outcome_of(index: int) -> Outcome:
        marks = ["proved"] * reports[index]["auto"].is_proved
        marks += [f"packed by {layout}" for layout, report in reports[index].items() if report.is_packed]
        outcomes = [
            Outcome(
                classify(kernels[index], report, before[index], after[layout][index], plain.get(index, {})),
                layout,
                report.messages,
                tuple(marks),
            )
            for layout, report in reports[index].items()
        ]
        return max(outcomes, key=lambda outcome: severity_of(outcome.finding.kind))

    return [outcome_of(index) for index in kernels]


def try_at_level(tools: Tools, kernels: Sequence[Kernel], level: str) -> list[Outcome]:
    numbered = dict(enumerate(kernels))
    layout = "auto"
    try:
        auto = compile_with_plugin(tools, numbered, level, layout)
        packable = {index: numbered[index] for index, report in auto.reports.items() if report.may_pack}
        layout = "always"
        always = compile_with_plugin(tools, packable, level, layout)
    except BuildFailure as failure:
        if len(kernels) == 1:
            return [Outcome(Finding("compiler-failed", log=str(failure)), layout)]
        half = len(kernels) // 2
        return try_at_level(tools, kernels[:half], level) + try_at_level(tools, kernels[half:], level)
    return run_and_classify(tools, numbered, {"auto": auto, "always": always})


def try_kernels(tools: Tools, kernels: Sequence[Kernel], level: str) -> list[Outcome]:
    outcomes = try_at_level(tools, kernels, level)
    # The optimiser may move a load out of its guard, where it races and its value is dropped. That is no
    # harm of the plugin's, so a race that changes no result must also show without the optimiser.
    doubted = [k for k, outcome in enumerate(outcomes) if outcome.finding.is_only_race and level != "-O0"]
    again = try_at_level(tools, [kernels[k] for k in doubted], "-O0")
    for k, unoptimised in zip(doubted, again, strict=True):
        finding = outcomes[k].finding
        if severity_of(unoptimised.finding.kind) < severity_of(finding.kind):
            outcomes[k] = replace(outcomes[k], finding=replace(finding, kind="race-after-optimising"))
    return outcomes
