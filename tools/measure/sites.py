"""Finds the statements of a kernel that are a barrier, a wait or a fence, and so can be removed.

A wrapper such as `block.sync()` holds one barrier instruction for all of its callers. So a call of a function
that does nothing but synchronise counts as the statement, and its body is left alone.
"""

import re
from dataclasses import dataclass
from enum import IntEnum

from bitcode import Module, Value

# PTX instructions and the intrinsics of the same names. The waits of mbarriers are not here: without one a
# kernel loses count of its phases, which is another fault than a missing barrier.
SYNCHRONISATION = re.compile(
    r"(bar|barrier)(\.cta|\.warp)?\.sync|barrier\.cluster\.wait|cp\.async(\.bulk)?\.wait|wgmma\.wait"
    r"|tcgen05\.(wait|fence)|fence\.proxy\.async"
)
# What a wrapper may hold beside those.
COMPANION = re.compile(r"llvm\.(lifetime|assume|nvvm\.read)|barrier\.cluster\.arrive|activemask|^\s*mov\.")


class Effect(IntEnum):
    NONE = 0
    SYNCHRONISES = 1
    OTHER = 2


@dataclass(frozen=True)
class Site:
    call: Value
    description: str


class SiteFinder:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._effects: dict[Value, Effect] = {}

    def _primitive(self, callee: Value) -> str | None:
        """The text of an inline asm or the name of an intrinsic."""
        if self._module.is_a("InlineAsm", callee):
            return self._module.asm_text(callee)
        name = self._module.name(callee)
        return name if name.startswith("llvm.") else None

    def _callee_effect(self, callee: Value) -> Effect:
        if (text := self._primitive(callee)) is not None:
            if SYNCHRONISATION.search(text) and "mbarrier" not in text:
                return Effect.SYNCHRONISES
            return Effect.NONE if COMPANION.search(text) else Effect.OTHER
        if not self._module.is_a("Function", callee):
            return Effect.OTHER
        if callee not in self._effects:
            self._effects[callee] = Effect.OTHER  # the answer for recursion
            self._effects[callee] = self._body_effect(callee)
        return self._effects[callee]

    def _body_effect(self, function: Value) -> Effect:
        module = self._module
        effects = []
        for instruction in module.instructions(function):
            if module.is_a("CallInst", instruction):
                effects.append(self._callee_effect(module.callee(instruction)))
            elif module.is_a("StoreInst", instruction):
                local = module.is_a("AllocaInst", module.operand(instruction, 1))
                effects.append(Effect.NONE if local else Effect.OTHER)
            elif module.is_a("AtomicRMWInst", instruction) or module.is_a("AtomicCmpXchgInst", instruction):
                effects.append(Effect.OTHER)
            else:
                effects.append(Effect.NONE)
            if effects[-1] == Effect.OTHER:
                break
        return max(effects, default=Effect.OTHER)

    def sites(self, kernel: Value) -> list[Site]:
        """The sites that the kernel can reach, in an order that depends only on the module."""
        module = self._module
        found = []
        functions, seen = [kernel], {kernel}
        for function in functions:
            for call in module.instructions(function):
                if not module.is_a("CallInst", call):
                    continue
                callee = module.callee(call)
                if self._callee_effect(callee) == Effect.SYNCHRONISES and not module.has_result(call):
                    what = " ".join((self._primitive(callee) or module.name(callee)).split())
                    found.append(Site(call, f"{module.location(call)} {what[:80]}"))
                elif callee not in seen and module.is_a("Function", callee):
                    seen.add(callee)
                    functions.append(callee)
        return found
