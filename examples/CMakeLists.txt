set(demo "${CMAKE_CURRENT_SOURCE_DIR}/demo.sh" "${CMAKE_CURRENT_BINARY_DIR}" $<TARGET_FILE:warpfence>
  $<TARGET_FILE:ptxrun> "${WARPFENCE_CUDA_LIBDIR}" "${WARPFENCE_CLANG}" ${WARPFENCE_CUDA_FLAGS})
add_custom_target(demo COMMAND ${demo} DEPENDS warpfence ptxrun USES_TERMINAL VERBATIM COMMENT "Running the demo")
if(NOT WARPFENCE_SANITIZE)
  add_test(NAME demo COMMAND ${demo})
endif()
