cmake_minimum_required(VERSION 3.25)
project(warpfence VERSION 0.1.0 LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)

# LLVM's symbols come from the process that loads the plugin, so it is not linked in.
add_library(warpfence MODULE)
set_target_properties(warpfence PROPERTIES
  C_STANDARD 17 C_EXTENSIONS OFF CXX_STANDARD 17
  C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(warpfence PRIVATE passes plugin)
target_include_directories(warpfence SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(warpfence PRIVATE WF_VERSION="${PROJECT_VERSION}")
target_compile_options(warpfence PRIVATE -Wall -Wextra -Werror)

add_subdirectory(plugin)
add_subdirectory(passes)
