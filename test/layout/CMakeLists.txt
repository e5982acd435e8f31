warpfence_add_lit_folder(layout)

set(passes "${PROJECT_SOURCE_DIR}/passes")
add_executable(allocator_property allocator_property.c "${passes}/pack/allocator.c" "${passes}/support/arena.c")
target_include_directories(allocator_property PRIVATE "${passes}")
target_link_libraries(allocator_property PRIVATE warpfence_options)
add_test(NAME layout.allocator COMMAND allocator_property)

# The lit tests compile these themselves. This puts them into compile_commands.json, for the linters.
add_library(layout_inputs OBJECT EXCLUDE_FROM_ALL Inputs/mock_runtime.cpp Inputs/other_file.cpp Inputs/print_need.c)
target_include_directories(layout_inputs PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_include_directories(layout_inputs SYSTEM PRIVATE "${WARPFENCE_CUDA_ROOT}/include")
target_link_libraries(layout_inputs PRIVATE warpfence_options)
