# The commands of the warpfence package, and the check that its users are compiled by the right clang.
include_guard(GLOBAL)

# warpfence_enable_cuda(): enable_language(CUDA), with clang as the compiler.
macro(warpfence_enable_cuda)
  get_property(_warpfence_folder GLOBAL PROPERTY WARPFENCE_PACKAGE_FOLDER)
  include("${_warpfence_folder}/clang-cuda.cmake")
  enable_language(CUDA)
endmacro()

# warpfence_configure(TARGET [MODE fix|check|off] [LAYOUT auto|always|off] [BLOCK X,Y,Z] [REPORT FOLDER]
#                     [STRICT] [REMARKS] [RDC])
function(warpfence_configure target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STRICT;REMARKS;RDC" "MODE;LAYOUT;BLOCK;REPORT" "")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "warpfence_configure: unknown argument '${arg_UNPARSED_ARGUMENTS}'")
  elseif(DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "warpfence_configure: ${arg_KEYWORDS_MISSING_VALUES} needs a value")
  endif()
  if(DEFINED arg_REPORT AND NOT arg_REPORT MATCHES "^\\$<")
    cmake_path(ABSOLUTE_PATH arg_REPORT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()

  # The plugin checks the values, so that they are listed in one place.
  set(flags "")
  foreach(option mode layout block report)
    string(TOUPPER ${option} keyword)
    if(DEFINED arg_${keyword})
      list(APPEND flags "-mllvm=-warpfence-${option}=${arg_${keyword}}")
    endif()
  endforeach()
  if(arg_STRICT)
    list(APPEND flags -mllvm=-warpfence-strict)
  endif()
  if(arg_REMARKS)
    list(APPEND flags -Rpass=warpfence -Rpass-missed=warpfence)
  endif()
  # CUDA_SEPARABLE_COMPILATION drives nvlink by hand, on objects of a kind that clang no longer writes.
  if(arg_RDC)
    # CMake also passes flags about embedding PTX, which -fgpu-rdc leaves unused.
    list(APPEND flags -fgpu-rdc -Wno-unused-command-line-argument)
    # The host link needs the toolkit for fatbinary, and the device link for nvlink.
    set(toolkit "--cuda-path=${CMAKE_CUDA_COMPILER_LIBRARY_ROOT}")
    target_link_options(${target} PUBLIC
      -fgpu-rdc --offload-link "${toolkit}" "SHELL:-Xoffload-linker \"${toolkit}\"")
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CUDA)
  endif()

  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES warpfence::plugin)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
endfunction()

# CUDA may be enabled, and targets added, after the package is found, so the check waits until the end.
function(_warpfence_start package_folder llvm_major)
  get_property(started GLOBAL PROPERTY WARPFENCE_PACKAGE_FOLDER SET)
  if(NOT started)
    set_property(GLOBAL PROPERTY WARPFENCE_PACKAGE_FOLDER "${package_folder}")
    set_property(GLOBAL PROPERTY WARPFENCE_LLVM_MAJOR ${llvm_major})
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _warpfence_check_folder "${CMAKE_SOURCE_DIR}")
  endif()
endfunction()

function(_warpfence_check_folder folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(private ${target} LINK_LIBRARIES)
    get_target_property(public ${target} INTERFACE_LINK_LIBRARIES)
    if("${private};${public}" MATCHES "warpfence::plugin")
      _warpfence_check_compiler(${target} "${folder}")
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _warpfence_check_folder("${child}")
  endforeach()
endfunction()

function(_warpfence_check_compiler target folder)
  get_property(major GLOBAL PROPERTY WARPFENCE_LLVM_MAJOR)
  get_property(package GLOBAL PROPERTY WARPFENCE_PACKAGE_FOLDER)
  get_directory_property(vendor DIRECTORY "${folder}" DEFINITION CMAKE_CUDA_COMPILER_ID)
  get_directory_property(version DIRECTORY "${folder}" DEFINITION CMAKE_CUDA_COMPILER_VERSION)
  if(vendor STREQUAL "NVIDIA")
    set(cause "nvcc, which cannot load LLVM plugins")
  elseif(vendor AND NOT version MATCHES "^${major}\\.")
    set(cause "clang ${version}, and a plugin loads only into the release that it was built for")
  else()
    return()
  endif()
  message(FATAL_ERROR
    "warpfence needs clang ${major}, but the CUDA compiler of '${target}' is ${cause}. Configure a fresh "
    "build folder with\n  --toolchain \"${package}/clang-cuda.cmake\"\n"
    "For the macros alone, link warpfence::headers in place of warpfence::plugin.")
endfunction()
