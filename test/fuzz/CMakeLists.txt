# inline_ptx.test builds the fuzzer itself, with clang. This keeps its source under the warnings and linters.
add_library(warpfence_fuzz_target OBJECT inline_ptx.c)
target_include_directories(warpfence_fuzz_target PRIVATE ../../passes ../../plugin)
target_link_libraries(warpfence_fuzz_target PRIVATE warpfence_options)
