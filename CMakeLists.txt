cmake_minimum_required(VERSION 3.25)
project(warpfence VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "LLVM pass plugin that repairs synchronisation and shared-memory faults in CUDA")

option(WARPFENCE_TESTS "Build the tests and benchmarks, if their tools are found" ${PROJECT_IS_TOP_LEVEL})
option(WARPFENCE_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(WARPFENCE_WERROR "Treat compiler warnings as errors" OFF)
option(WARPFENCE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
  endif()
endif()

include(cmake/Llvm.cmake)
include(cmake/CompileOptions.cmake)

# LLVM's symbols come from the process that loads the plugin, so it is not linked in.
add_library(warpfence MODULE)
set_target_properties(warpfence PROPERTIES
  C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(warpfence PRIVATE passes plugin)
target_compile_definitions(warpfence PRIVATE WF_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpfence PRIVATE warpfence_options ${CMAKE_DL_LIBS})
# At -O2, gcc leaves the loops over threads scalar.
target_compile_options(warpfence PRIVATE -ftree-vectorize)
target_link_options(warpfence PRIVATE LINKER:-z,lazy)
add_custom_command(TARGET warpfence PRE_LINK VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DOBJCOPY=${CMAKE_OBJCOPY}" "-DOBJECTS=$<TARGET_OBJECTS:warpfence>"
          -P "${PROJECT_SOURCE_DIR}/cmake/WeakenLlvmSymbols.cmake")
if(NOT PROJECT_IS_TOP_LEVEL)
  # Here the plugin is a tool of the user's build, which should not be slow because theirs is a debug build.
  target_compile_options(warpfence PRIVATE -O2 -g0 -fno-lto)
endif()

add_subdirectory(plugin)
add_subdirectory(passes)
include(cmake/Package.cmake)

if(WARPFENCE_TESTS)
  include(cmake/TestTools.cmake)
  if(WARPFENCE_MISSING_TOOLS)
    message(STATUS "warpfence: no tests without ${WARPFENCE_MISSING_TOOLS}; ./dev test installs them")
  else()
    enable_testing()
    foreach(folder tools test bench examples)
      if(EXISTS "${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt")
        add_subdirectory(${folder})
      endif()
    endforeach()
  endif()
endif()
