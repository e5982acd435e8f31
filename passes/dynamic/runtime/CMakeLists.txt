# The launch code goes into the plugin as bitcode, which only the matching clang can produce.
find_program(WARPFENCE_BITCODE_COMPILER clang REQUIRED HINTS "${LLVM_TOOLS_BINARY_DIR}" NO_DEFAULT_PATH
  DOC "clang of the LLVM that the plugin is built for")

set(here "${CMAKE_CURRENT_SOURCE_DIR}")
add_custom_command(OUTPUT bitcode.c
  COMMAND "${WARPFENCE_BITCODE_COMPILER}" -std=c17 -O2 -fPIC -fvisibility=hidden -fno-stack-protector
          "-I${PROJECT_SOURCE_DIR}/include" -emit-llvm -c "${here}/launch.c" -o launch.bc
  COMMAND "${CMAKE_COMMAND}" -DINPUT=launch.bc -DOUTPUT=bitcode.c -P "${here}/embed.cmake"
  DEPENDS launch.c cuda_abi.h embed.cmake "${PROJECT_SOURCE_DIR}/include/warpfence/need.h"
  BYPRODUCTS launch.bc VERBATIM)

add_library(warpfence_launch_bitcode OBJECT "${CMAKE_CURRENT_BINARY_DIR}/bitcode.c")
set_target_properties(warpfence_launch_bitcode PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(warpfence_launch_bitcode PRIVATE ../..)
target_link_libraries(warpfence PRIVATE warpfence_launch_bitcode)

# Nothing links this. It puts launch.c under the project's warnings and into compile_commands.json.
add_library(warpfence_launch_checked OBJECT launch.c)
target_include_directories(warpfence_launch_checked PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(warpfence_launch_checked PRIVATE warpfence_options)
