warpfence_add_lit_folder(layout)

set(passes "${PROJECT_SOURCE_DIR}/passes")
add_executable(allocator_property allocator_property.c "${passes}/layout/allocator.c" "${passes}/support/arena.c")
target_include_directories(allocator_property PRIVATE "${passes}")
target_link_libraries(allocator_property PRIVATE warpfence_options)
add_test(NAME layout.allocator COMMAND allocator_property)
