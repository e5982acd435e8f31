target_sources(warpfence PRIVATE
  allocator.c arrangement.c capacity.c claims.c conflicts.c footprint.c formula.c formula_output.c guards.c
  joins.c launches.c layout.c lifetimes.c need.c overlaps.c packing.c pool.c reach.c record.c rewrites.c
  symbolic.c timeline.c variables.c)
target_include_directories(warpfence PRIVATE "${PROJECT_SOURCE_DIR}/include")
add_subdirectory(runtime)
