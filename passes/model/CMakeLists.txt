target_sources(warpfence PRIVATE outcome.c working_copy.c)
