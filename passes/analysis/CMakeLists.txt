target_sources(warpfence PRIVATE
  abridgement.c address.c areas.c conflict.c detector.c exploration.c extents.c facts.c flow.c goals.c
  hazard.c hints.c launch.c main_launch.c ordering.c overlay.c patterns.c samples.c shadow.c shapes.c sieve.c
  slice.c steady.c strides.c survey.c trace.c triage.c uniformity.c variations.c view.c machine/async.c
  machine/barriers.c machine/branches.c machine/contents.c machine/exchange.c machine/matrix.c
  machine/mbarriers.c machine/memory.c machine/offsets.c machine/overruns.c machine/record.c
  machine/scheduler.c machine/solver.c machine/spread.c machine/state.c machine/values.c)
