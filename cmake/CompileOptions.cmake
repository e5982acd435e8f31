# What all of the project's own C and C++ is compiled with: link `warpfence_options` privately.
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)

add_library(warpfence_options INTERFACE)
target_include_directories(warpfence_options SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(warpfence_options INTERFACE -Wall -Wextra $<$<BOOL:${WARPFENCE_WERROR}>:-Werror>)
# The developers' builds keep the assertions and the verifier. The C++ must match how LLVM itself was built.
if(WARPFENCE_WERROR OR WARPFENCE_SANITIZE)
  target_compile_options(warpfence_options INTERFACE $<$<COMPILE_LANGUAGE:C>:-UNDEBUG>)
endif()

# WARPFENCE_PRELOAD is what LD_PRELOAD must hold for clang or opt to load the plugin; normally nothing.
set(WARPFENCE_PRELOAD "")
if(WARPFENCE_SANITIZE)
  # The vptr check needs type information that LLVM's own objects may lack.
  set(sanitize -fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
  if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
    set(runtime libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so)
  else()
    set(runtime libasan.so)
  endif()
  execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=${runtime}
    OUTPUT_VARIABLE WARPFENCE_PRELOAD OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_compile_options(warpfence_options INTERFACE ${sanitize} -fno-omit-frame-pointer)
  target_link_options(warpfence_options INTERFACE ${sanitize})
endif()
