target_sources(warpfence PRIVATE entry.cpp host_check.cpp options.cpp)
target_sources(warpfence PRIVATE bridge/files.cpp bridge/globals.cpp bridge/json.cpp bridge/loops.cpp)
target_sources(warpfence PRIVATE bridge/diagnostics.cpp bridge/ir.cpp bridge/scratch.cpp)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(warpfence PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()

set(observer action.cpp conditionals.cpp functions.cpp host_code.cpp statements.cpp)
list(TRANSFORM observer PREPEND observer/)
target_sources(warpfence PRIVATE ${observer})
# Optimising clang's headers and describing their types would double the time of a build. With them, gcc also
# warns of null pointers that only a precompiled header's source could have.
set_source_files_properties(${observer} TARGET_DIRECTORY warpfence PROPERTIES COMPILE_OPTIONS "-O1;-g1;-Wno-nonnull")
