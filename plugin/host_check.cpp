// Stops a clang or opt of another LLVM release with a message, before the plugin can crash it.
#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Signals.h>

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

namespace {

// The earliest priority that a library may use: the options' constructors already call into LLVM.
__attribute__((constructor(101))) void checkHost() {
  // LLVM has had this function since release 16.
  auto *GetVersion = reinterpret_cast<decltype(&LLVMGetVersion)>(dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
  unsigned Major = 0;
  if (GetVersion) GetVersion(&Major, nullptr, nullptr);
  if (Major == LLVM_VERSION_MAJOR) return;

  (void)std::fprintf(stderr, "error: warpfence was built for LLVM %d, but was loaded by ",
                     LLVM_VERSION_MAJOR);
  if (Major)
    (void)std::fprintf(stderr, "LLVM %u", Major);
  else
    (void)std::fputs("LLVM 15 or older, or by a program that does not export LLVM", stderr);
  (void)std::fprintf(stderr, "; use clang %d\n", LLVM_VERSION_MAJOR);
  // Removes the compiler's half-written output. The reference is weak, so it may be null.
  void (*volatile CleanUp)() = llvm::sys::RunInterruptHandlers;
  if (CleanUp) CleanUp();
  std::_Exit(EXIT_FAILURE);
}

} // namespace
