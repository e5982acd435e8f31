# Each test has a half that builds and inspects cubins (build.*), and halves that run them (gpu.*).
# The latter are skipped without a Hopper GPU.
include("${PROJECT_SOURCE_DIR}/bench/Corpus.cmake")

find_program(WARPFENCE_NVIDIA_SMI nvidia-smi)
find_program(WARPFENCE_COMPUTE_SANITIZER compute-sanitizer HINTS "${WARPFENCE_CUDA_ROOT}/bin")
string(COMPARE NOTEQUAL "${WARPFENCE_NVIDIA_SMI}" WARPFENCE_NVIDIA_SMI-NOTFOUND has_driver)
option(WARPFENCE_GPU_BUILDS "Also make the slow builds that only a GPU has a use for" ${has_driver})

function(quote_for_shell variable)
  list(TRANSFORM ARGN REPLACE "(.+)" "'\\1'")
  list(JOIN ARGN " " text)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

quote_for_shell(cuda_flags ${CORPUS_FLAGS} "-I${PROJECT_SOURCE_DIR}/include")
quote_for_shell(cutlass_flags ${CORPUS_CUTLASS_FLAGS})
file(READ tools.sh.in tools)
string(CONFIGURE "${tools}" tools @ONLY)
file(GENERATE OUTPUT tools.sh CONTENT "${tools}")

set(cudart "${WARPFENCE_CUDA_LIBDIR}/libcudart_static.a" -ldl -lrt -lpthread -lm)
add_executable(gpu_compare compare.c)
target_include_directories(gpu_compare SYSTEM PRIVATE "${WARPFENCE_CUDA_ROOT}/include")
target_link_libraries(gpu_compare PRIVATE warpfence_options ${cudart} -lstdc++)
set(compare $<TARGET_FILE:gpu_compare>)

# add_gated_test(NAME CONDITION command...): runs the command if CONDITION holds, and shows as skipped if not.
function(add_gated_test name condition)
  if(NOT condition)
    set(ARGN sh -c "exit 77")
  endif()
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

function(add_build_test name condition)
  add_gated_test(build.${name} "${condition}" ${ARGN})
  set_tests_properties(build.${name} PROPERTIES FIXTURES_SETUP ${name})
endfunction()

function(add_gpu_test name builds condition)
  add_gated_test(gpu.${name} "${condition}" ${ARGN})
  set_tests_properties(gpu.${name} PROPERTIES FIXTURES_REQUIRED "${builds}" RESOURCE_LOCK gpu LABELS gpu TIMEOUT 120)
endfunction()

# add_kernels(SOURCE DROP_MACRO [GPU_ONLY] [RACECHECK] [CLUSTERS size...] [LAUNCHES n] [TIME_LIMIT ratio] [BASELINE]
#             [option of build-kernels.sh])
function(add_kernels source drop)
  cmake_parse_arguments(PARSE_ARGV 2 arg "GPU_ONLY;RACECHECK;BASELINE" "LAUNCHES;TIME_LIMIT" "CLUSTERS")
  cmake_path(ABSOLUTE_PATH source)
  cmake_path(GET source STEM name)
  set(built TRUE)
  if(arg_GPU_ONLY)
    set(built ${WARPFENCE_GPU_BUILDS})
  endif()
  set(sanitizer "")
  if(built)
    set(sanitizer "${WARPFENCE_COMPUTE_SANITIZER}")
  endif()
  if(NOT arg_LAUNCHES)
    set(arg_LAUNCHES 20)
  endif()
  if(NOT arg_CLUSTERS)
    set(arg_CLUSTERS 1)
  endif()
  set(cubins ${name}.reference.cubin ${name}.repaired.cubin)
  if(arg_BASELINE)
    set(baseline ${name}.eager.cubin)
  endif()

  add_build_test(${name} "${built}" "${CMAKE_CURRENT_SOURCE_DIR}/build-kernels.sh" "${source}" ${drop}
    ${arg_UNPARSED_ARGUMENTS})
  foreach(size IN LISTS arg_CLUSTERS)
    set(test ${name})
    if(size GREATER 1)
      set(test ${name}.${size})
    endif()
    add_gpu_test(${test} ${name} "${built}" ${compare} -c ${size} -n ${arg_LAUNCHES} ${cubins})
    if(arg_RACECHECK)
      add_gpu_test(${test}.racecheck ${name} "${sanitizer}" "${CMAKE_CURRENT_SOURCE_DIR}/racecheck.sh"
        "${sanitizer}" ${compare} -c ${size} -g ${size} -r 2 -n 1 ${name}.repaired.cubin ${name}.repaired.cubin)
    endif()
    if(arg_TIME_LIMIT)
      add_gpu_test(${test}.time ${name} "${built}"
        ${compare} -c ${size} -g 2112 -r 32 -n 1 -t ${arg_TIME_LIMIT} ${cubins} ${baseline})
    endif()
  endforeach()
endfunction()

add_kernels(kernels/classics.cu DROP_SYNC RACECHECK TIME_LIMIT 1.10 BASELINE)
add_kernels(kernels/split_warp.cu DROP_SYNC RACECHECK)
add_kernels(kernels/named_barrier.cu DROP_SYNC)
add_kernels(kernels/global_scratch.cu DROP_SYNC)
add_kernels(kernels/last_block.cu DROP_SYNC LAUNCHES 200 TIME_LIMIT 1.02)
add_kernels(kernels/split_k.cu DROP_SYNC LAUNCHES 200 TIME_LIMIT 1.02)
add_kernels(kernels/tma_store.cu DROP_SYNC)
add_kernels(kernels/wgmma_operand.cu DROP_SYNC)
add_kernels(kernels/cluster.cu DROP_SYNC CLUSTERS 2 4 8 LAUNCHES 1000 RACECHECK TIME_LIMIT 1.05)
add_kernels(kernels/declared_cluster.cu DROP_SYNC CLUSTERS 4)
foreach(name block_exchange block_reduce block_scan)
  add_kernels("${CORPUS_DIR}/cub/${name}.cu" DROP_BLOCK_BARRIERS RACECHECK TIME_LIMIT 1.10)
endforeach()
foreach(name block_neighbours block_sort)
  add_kernels("${CORPUS_DIR}/cub/${name}.cu" DROP_BLOCK_BARRIERS GPU_ONLY RACECHECK TIME_LIMIT 1.10)
endforeach()
# The sorting histogram is free of races only because its keys are sorted, so the plugin adds a barrier to it.
add_kernels("${CORPUS_DIR}/cub/block_histogram.cu" DROP_BLOCK_BARRIERS GPU_ONLY RACECHECK TIME_LIMIT 1.10
  --reference-may-change)

# add_gemm(NAME ARCH INSTRUCTION [HOST configuration] [FAULTS SWITCH=INTRINSIC...]); see build-gemm.sh.
function(add_gemm name arch instruction)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "HOST" "FAULTS")
  set(runs "")
  if(WARPFENCE_GPU_BUILDS AND WARPFENCE_CUTLASS_INCLUDE AND arg_HOST)
    set(runs TRUE)
  endif()
  add_build_test(${name} "${WARPFENCE_CUTLASS_INCLUDE}" "${CMAKE_COMMAND}" -E env CUBINS=${runs}
    "${CMAKE_CURRENT_SOURCE_DIR}/build-gemm.sh" ${name} ${arch} ${instruction} ${arg_FAULTS})
  set_tests_properties(build.${name} PROPERTIES COST 100)
  if(NOT arg_HOST)
    return()
  endif()
  add_build_test(${name}.host "${runs}" "${WARPFENCE_CLANG}" ${CORPUS_FLAGS} ${CORPUS_CUTLASS_FLAGS} -O1
    --cuda-host-only --cuda-gpu-arch=${arch} "-I${CORPUS_DIR}/cutlass" -DGEMM=${arg_HOST}
    "${CMAKE_CURRENT_SOURCE_DIR}/cutlass_gemm.cu" -x none ${cudart} -o ${name})
  list(TRANSFORM arg_FAULTS REPLACE "(.*)=.*" "${name}.\\1.cubin" OUTPUT_VARIABLE cubins)
  add_gpu_test(${name} "${name};${name}.host" "${runs}" env ./${name} ${cubins})
endfunction()

add_gemm(sm90_gemm sm_90a wgmma.mma_async HOST Hopper
  FAULTS DROP_PROXY_FENCE=fence.proxy.async DROP_NAMED_BARRIER=barrier.cta.sync.*count)
add_gemm(sm90_multicast sm_90a multicast::cluster HOST HopperMulticast
  FAULTS DROP_CLUSTER_BARRIER=barrier.cluster.wait)
add_gemm(sm100_one_sm sm_100a tcgen05.mma.cta_group::1
  FAULTS DROP_TMEM_WAIT=tcgen05.wait.ld DROP_ALLOC_BARRIER=barrier.cta.sync.all)
add_gemm(sm100_two_sm sm_100a tcgen05.mma.cta_group::2)

add_subdirectory(layout)
add_subdirectory(banks)
