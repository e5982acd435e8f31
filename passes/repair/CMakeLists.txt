target_sources(warpfence PRIVATE
  barriers.c cluster.c draft.c emit.c handover.c intrinsics.c landing.c places.c plan.c promises.c roles.c sites.c split.c terrain.c
  waits.c warps.c)
