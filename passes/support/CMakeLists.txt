target_sources(warpfence PRIVATE arena.c map.c)
