target_sources(warpfence PRIVATE outcome.c)
