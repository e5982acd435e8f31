target_sources(warpfence PRIVATE pipeline.c)
add_subdirectory(support)
add_subdirectory(model)
add_subdirectory(report)
