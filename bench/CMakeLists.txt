# The corpus is measured, never linked: this folder writes its compile_commands.json for warpfence-measure.
include(Corpus.cmake)

set(entries "")

# add_to_corpus(ARCH SOURCES source... [FLAGS flag...])
function(add_to_corpus arch)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;FLAGS")
  foreach(source IN LISTS arg_SOURCES)
    set(file "${CORPUS_DIR}/${source}")
    string(JOIN "\", \"" arguments
      "${WARPFENCE_CLANG}" ${CORPUS_FLAGS} --cuda-gpu-arch=${arch} ${arg_FLAGS} -c "${file}")
    list(APPEND entries
      "{\"directory\": \"${CMAKE_CURRENT_BINARY_DIR}\", \"file\": \"${file}\", \"arguments\": [\"${arguments}\"]}")
  endforeach()
  set(entries "${entries}" PARENT_SCOPE)
endfunction()

add_to_corpus(sm_90a SOURCES
  cub/block_exchange.cu
  cub/block_histogram.cu
  cub/block_neighbours.cu
  cub/block_reduce.cu
  cub/block_scan.cu
  cub/block_sort.cu
  cub/device_reduce.cu
  cub/device_scan.cu
  cub/device_sort.cu
  cub/warp.cu)

if(CORPUS_CUTLASS_FLAGS)
  add_to_corpus(sm_80 FLAGS ${CORPUS_CUTLASS_FLAGS} SOURCES cutlass/sm80_gemm.cu)
  add_to_corpus(sm_90a FLAGS ${CORPUS_CUTLASS_FLAGS} SOURCES
    cutlass/sm90_cooperative.cu
    cutlass/sm90_gemm.cu
    cutlass/sm90_multicast.cu
    cutlass/sm90_pingpong.cu)
  add_to_corpus(sm_100a FLAGS ${CORPUS_CUTLASS_FLAGS} SOURCES cutlass/sm100_one_sm.cu cutlass/sm100_two_sm.cu)
endif()

list(JOIN entries ",\n" entries)
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/compile_commands.json" "[\n${entries}\n]\n")
