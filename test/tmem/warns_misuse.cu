// Faults in the use of an allocation, which nothing inserted can mend.
// RUN: %warns tmem -DLEAK
// RUN: %warns tmem -DLATE_ALLOC
// RUN: %warns tmem -DPAST_THE_END
// RUN: %leaves_alone
#include "tmem.cuh"

KERNEL(32) {
  __shared__ unsigned slot;
#ifdef LATE_ALLOC
  tmem_relinquish();
#endif
  const unsigned base = tmem_begin(&slot, 32);
#ifdef LEAK
  if (n == 4) return;
#endif
#ifdef PAST_THE_END
  tmem_store(base + 32, 0);
#endif
  tmem_store(base + 31, in[threadIdx.x]);
  tmem_wait_store();
  tmem_end(base, 32);
}
