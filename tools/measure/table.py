"""Sums the measurements up as a Markdown table."""

from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import median

from mutation import Mutant
from scaling import Growth
from survey import Kernel, Survey

Row = tuple[str, str]


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({100 * part / whole:.1f}%)" if whole else "none measured"


def tally(mutants: Iterable[Mutant]) -> str:
    counts = Counter(mutant.verdict for mutant in mutants)
    listed = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    return f"{counts.total()}: {listed}" if counts else "none"


def verdict_rows(kernels: list[Kernel]) -> Iterator[Row]:
    shared = [kernel for kernel in kernels if kernel.uses_shared_memory]
    for label, group in (("with", shared), ("without", [k for k in kernels if not k.uses_shared_memory])):
        noisy = sum(kernel.outcome.repaired_or_warned for kernel in group)
        incomplete = sum(kernel.outcome.incomplete for kernel in group)
        yield f"Kernels {label} shared memory: changed by a repair, or warned about", share(noisy, len(group))
        yield f"Kernels {label} shared memory: `incomplete`", share(incomplete, len(group))
    checked = [kernel.result_kept for kernel in kernels if kernel.result_kept is not None]
    if checked:
        yield "Changed or warned, and still right on the executor", share(sum(checked), len(checked))


def mutation_rows(mutants: list[Mutant]) -> Iterator[Row]:
    if not mutants:
        return
    racing = [mutant for mutant in mutants if mutant.judgement == "races"]
    repaired = sum(mutant.verdict == "repaired" for mutant in racing)
    yield "Mutants that race on the executor, and are right there once repaired", share(repaired, len(racing))
    yield "Mutants that race, by verdict", tally(racing)
    yield "Mutants that show no fault, by verdict", tally(m for m in mutants if m.judgement == "harmless")
    yield (
        "Mutants that could not be judged, by verdict",
        tally(m for m in mutants if m.judgement == "unjudged"),
    )


def time_rows(surveys: list[Survey]) -> Iterator[Row]:
    for label, wanted in (("with", True), ("without", False)):
        ratios = [
            1 + survey.plugin_seconds / survey.compile_seconds
            for survey in surveys
            if survey.plugin_seconds is not None
            and any(kernel.uses_shared_memory for kernel in survey.kernels) == wanted
        ]
        if ratios:
            figures = f"median {median(ratios):.3f}, worst {max(ratios):.3f}"
            yield (
                f"Compile time with the plugin over without, {len(ratios)} files {label} shared memory",
                figures,
            )


def factor(small: float, large: float, unit: str) -> str:
    ratio = f"{large / small:.1f} times" if small else "too small to compare"
    return f"{ratio} ({small:.2f} to {large:.2f} {unit})"


def growth_row(growth: Growth) -> Row:
    label = f"Ten times the {growth.shape}"
    if isinstance(growth.costs, str):
        return label, growth.costs
    small, large = growth.costs
    memory = factor(small.kibibytes / 1024, large.kibibytes / 1024, "MiB")
    return label, f"time {factor(small.seconds, large.seconds, 's')}, memory {memory}"


def format_table(surveys: list[Survey], growths: list[Growth]) -> str:
    measured = [survey for survey in surveys if not survey.failure]
    kernels = [kernel for survey in measured for kernel in survey.kernels]
    rows = [
        ("Measure", "Result"),
        ("---", "---"),
        ("Files measured", share(len(measured), len(surveys))),
        *verdict_rows(kernels),
        *mutation_rows([mutant for kernel in kernels for mutant in kernel.mutants]),
        *time_rows(measured),
        *map(growth_row, growths),
    ]
    return "\n".join(f"| {measure} | {result} |" for measure, result in rows)
