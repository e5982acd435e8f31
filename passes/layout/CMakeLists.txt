target_sources(warpfence PRIVATE allocator.c capacity.c launches.c pool.c reach.c record.c)
target_include_directories(warpfence PRIVATE "${PROJECT_SOURCE_DIR}/include")
add_subdirectory(runtime)
