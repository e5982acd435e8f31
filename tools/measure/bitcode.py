"""The little that the measurements need of LLVM's C API: reading, walking, trimming and writing a module."""

import ctypes
from collections.abc import Iterator
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any, NewType

from warpfence.failure import Failure

Value = NewType("Value", int)

VOID_TYPE_KIND = 0
INTERNAL_LINKAGE = 8
SHARED_ADDRESS_SPACE = 3
KERNEL_CALLING_CONVENTION = 71


class Module:
    """A module in a context of its own, so that threads can each have one."""

    def __init__(self, library: Path, path: Path) -> None:
        self._library = ctypes.CDLL(str(library))
        self._context = self._call("ContextCreate")
        buffer, module, message = c_void_p(), c_void_p(), c_char_p()
        if self._number("CreateMemoryBufferWithContentsOfFile", bytes(path), byref(buffer), byref(message)):
            raise Failure(f"cannot read {path}")
        if self._number("ParseBitcodeInContext2", self._context, buffer, byref(module)):
            raise Failure(f"{path} is not bitcode")
        self._call("DisposeMemoryBuffer", buffer)
        self._module = module

    def __enter__(self) -> "Module":
        return self

    def __exit__(self, *_: object) -> None:
        self._call("ContextDispose", self._context)

    def _call(self, name: str, *arguments: Any, result: Any = c_void_p) -> Any:
        function = getattr(self._library, "LLVM" + name)
        function.restype = result
        return function(*(c_void_p(item) if isinstance(item, int) else item for item in arguments))

    def _number(self, name: str, *arguments: Any) -> int:
        return int(self._call(name, *arguments, result=c_int))

    def _text(self, name: str, value: Value) -> str:
        length = c_size_t()
        start = self._call(name, value, byref(length))
        return ctypes.string_at(start, length.value).decode(errors="replace") if start else ""

    def _list(self, kind: str, parent: Any) -> Iterator[Value]:
        item = self._call("GetFirst" + kind, parent)
        while item:
            yield item
            item = self._call("GetNext" + kind, item)

    def is_a(self, kind: str, value: Value) -> bool:
        return bool(self._call("IsA" + kind, value))

    def name(self, value: Value) -> str:
        return self._text("GetValueName2", value)

    def kernels(self) -> list[Value]:
        return [
            function
            for function in self._list("Function", self._module)
            if self._number("GetFunctionCallConv", function) == KERNEL_CALLING_CONVENTION
            and not self._number("IsDeclaration", function)
        ]

    def instructions(self, function: Value) -> Iterator[Value]:
        for block in self._list("BasicBlock", function):
            yield from self._list("Instruction", block)

    def operand(self, instruction: Value, index: int) -> Value:
        return Value(self._call("GetOperand", instruction, c_int(index)))

    def callee(self, call: Value) -> Value:
        return Value(self._call("GetCalledValue", call))

    def asm_text(self, asm: Value) -> str:
        return self._text("GetInlineAsmAsmString", asm)

    def has_result(self, instruction: Value) -> bool:
        return self._number("GetTypeKind", self._call("TypeOf", instruction)) != VOID_TYPE_KIND

    def location(self, instruction: Value) -> str:
        file = Path(self._text("GetDebugLocFilename", instruction)).name
        return f"{file}:{self._number('GetDebugLocLine', instruction)}"

    def _holders(self, value: Value) -> Iterator[Value]:
        """The functions and constants that refer to the value."""
        use = self._call("GetFirstUse", value)
        while use:
            user = self._call("GetUser", use)
            if self.is_a("Instruction", user):
                user = self._call("GetBasicBlockParent", self._call("GetInstructionParent", user))
            yield user
            use = self._call("GetNextUse", use)

    def kernels_with_shared_memory(self) -> set[str]:
        pending = [
            variable
            for variable in self._list("Global", self._module)
            if self._number("GetPointerAddressSpace", self._call("TypeOf", variable)) == SHARED_ADDRESS_SPACE
        ]
        reaching = set(pending)
        while pending:
            found = set(self._holders(pending.pop())) - reaching
            reaching |= found
            pending.extend(found)
        return {self.name(kernel) for kernel in self.kernels() if kernel in reaching}

    def keep_only(self, symbol: str) -> None:
        """Deletes whatever the kernel of this name cannot reach."""
        for roots in (b"llvm.used", b"llvm.compiler.used"):
            if used := self._call("GetNamedGlobal", self._module, roots):
                self._call("DeleteGlobal", used)
        for value in [*self._list("Function", self._module), *self._list("Global", self._module)]:
            name = self.name(value)
            if name != symbol and not name.startswith("llvm.") and not self._number("IsDeclaration", value):
                self._call("SetLinkage", value, c_int(INTERNAL_LINKAGE))
        options = self._call("CreatePassBuilderOptions")
        self._call("RunPasses", self._module, b"globaldce", None, options)
        self._call("DisposePassBuilderOptions", options)

    def erase(self, instruction: Value) -> None:
        self._call("InstructionEraseFromParent", instruction)

    def write(self, path: Path) -> None:
        if self._number("WriteBitcodeToFile", self._module, bytes(path)):
            raise Failure(f"cannot write {path}")
