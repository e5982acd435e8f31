"""Everything that is measured on one translation unit."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from executor import Executor
from mutation import Mutant, Subject, choose_sites, try_mutant
from toolchain import Toolchain, Verdict
from warpfence.database import Unit
from warpfence.failure import Failure


@dataclass(frozen=True)
class Settings:
    executor: Executor | None
    mutants_per_kernel: int
    judged_only: bool
    repeats: int


@dataclass
class Kernel:
    symbol: str
    outcome: Verdict
    uses_shared_memory: bool
    # Whether the executor saw a fault in the kernel as written, and whether the plugin's output computes the
    # same; None where that could not be run.
    original_fault: str | None = None
    result_kept: bool | None = None
    mutants: list[Mutant] = field(default_factory=list)


@dataclass
class Survey:
    source: str
    failure: str | None = None
    compile_seconds: float = 0.0
    plugin_seconds: float | None = None
    kernels: list[Kernel] = field(default_factory=list)


def run_and_mutate(tools: Toolchain, settings: Settings, unit: Unit, bitcode: Path, kernel: Kernel) -> None:
    symbol = kernel.symbol
    launch = settings.executor.launch(unit, symbol) if settings.executor else None
    if not launch and (settings.judged_only or not settings.mutants_per_kernel):
        return
    with tempfile.TemporaryDirectory() as folder:
        alone, repaired = Path(folder, "kernel.bc"), Path(folder, "repaired.bc")
        with tools.open(bitcode) as module:
            module.keep_only(symbol)
            module.write(alone)
        original = launch.run(alone) if launch else None
        if original and not original.faultless:
            kernel.original_fault = original.fault
            original = None
        if launch and original and kernel.outcome.repaired_or_warned:
            tools.verdicts(alone, repaired)
            kernel.result_kept = launch.run(repaired) == original
        subject = Subject(symbol, alone, launch, original)
        if settings.mutants_per_kernel and (original or not settings.judged_only):
            chosen = choose_sites(tools, subject, settings.mutants_per_kernel)
            kernel.mutants = [try_mutant(tools, subject, index) for index in chosen]


def survey_unit(tools: Toolchain, settings: Settings, unit: Unit) -> Survey:
    survey = Survey(str(unit.source))
    try:
        compiled = tools.compile(unit)
        survey.compile_seconds = compiled.seconds
        with tools.open(compiled.bitcode) as module:
            shared = module.kernels_with_shared_memory()
        for symbol, outcome in tools.verdicts(compiled.bitcode).items():
            if outcome.verdict != "skipped":
                survey.kernels.append(Kernel(symbol, outcome, symbol in shared))
                run_and_mutate(tools, settings, unit, compiled.bitcode, survey.kernels[-1])
        if settings.repeats:
            survey.plugin_seconds = tools.plugin_cost(compiled.bitcode, settings.repeats).seconds
    except Failure as failure:
        survey.failure = str(failure)
    return survey
