# What the benchmarks and the GPU tests both need to compile the corpus. Sets:
#   CORPUS_DIR            this folder
#   CORPUS_FLAGS          the flags for every source
#   CORPUS_CUTLASS_FLAGS  the further flags for cutlass/; empty when CUTLASS was not found
set(CORPUS_DIR "${CMAKE_CURRENT_LIST_DIR}")
set(CORPUS_FLAGS -x cuda -std=c++17 -O3 -DNDEBUG ${WARPFENCE_CUDA_FLAGS})
set(CORPUS_CUTLASS_FLAGS "")

if(WARPFENCE_CUTLASS_INCLUDE)
  # nvcc accepts asm operands with no comma between them and clang does not, so a mended copy comes first.
  set(header cute/arch/copy_sm100.hpp)
  set(mended "${PROJECT_BINARY_DIR}/bench/mended-cutlass")
  file(READ "${WARPFENCE_CUTLASS_INCLUDE}/${header}" text)
  string(REGEX REPLACE "(\\(dst_addr\\)) +\"l\"" "\\1, \"l\"" text "${text}")
  file(WRITE "${mended}/${header}" "${text}")
  set(CORPUS_CUTLASS_FLAGS -isystem "${mended}" -isystem "${WARPFENCE_CUTLASS_INCLUDE}")
endif()
