# Finds a CUDA toolkit and the flags that clang needs for it.
include_guard(GLOBAL)

# Sets the cache variable WARPFENCE_CUDA_ROOT and, if a toolkit was found, WARPFENCE_CUDA_FLAGS (a list)
# and WARPFENCE_CUDA_LIBDIR.
function(warpfence_find_cuda)
  find_program(ptxas_on_path ptxas NO_CACHE)
  if(ptxas_on_path)
    file(REAL_PATH "${ptxas_on_path}" ptxas_on_path)
    cmake_path(GET ptxas_on_path PARENT_PATH bin)
    cmake_path(GET bin PARENT_PATH root_on_path)
  endif()
  find_path(WARPFENCE_CUDA_ROOT include/cuda_runtime.h NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
    HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_PATH ENV CUDA_HOME ${root_on_path} /usr/local/cuda
    DOC "The CUDA toolkit: the folder with bin/ptxas, include and nvvm")
  if(NOT WARPFENCE_CUDA_ROOT)
    return()
  endif()

  set(flags "--cuda-path=${WARPFENCE_CUDA_ROOT}" -Wno-unknown-cuda-version)
  # CUDA 13 moved CUB, Thrust and libcu++ to a folder that only nvcc searches.
  if(IS_DIRECTORY "${WARPFENCE_CUDA_ROOT}/include/cccl")
    list(APPEND flags "-isystem${WARPFENCE_CUDA_ROOT}/include/cccl")
  endif()
  set(WARPFENCE_CUDA_FLAGS "${flags}" PARENT_SCOPE)
  if(IS_DIRECTORY "${WARPFENCE_CUDA_ROOT}/lib64")
    set(WARPFENCE_CUDA_LIBDIR "${WARPFENCE_CUDA_ROOT}/lib64" PARENT_SCOPE)
  else()
    set(WARPFENCE_CUDA_LIBDIR "${WARPFENCE_CUDA_ROOT}/lib" PARENT_SCOPE)
  endif()
endfunction()
