target_sources(warpfence PRIVATE remarks.c)
