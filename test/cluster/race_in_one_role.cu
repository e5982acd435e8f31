// The mailbox is cleared too late, which nothing can mend. The size that was read before the roles parted is
// in the same dynamic memory, and still tells that the whole role comes to the scratch's second barrier. RUN:
// %ptx -O2 %plugin -Rpass=warpfence %s -o %t 2>&1 | FileCheck %s CHECK-DAG: :[[#@LINE+25]]:{{.*}} remark:
// {{.*}} inserted bar.sync 1, 64 CHECK-DAG: warning: {{.*}} before thread {{.*}} may have written it at
// race_in_one_role.cu:[[#@LINE+21]]
#include "sync.cuh"

struct Storage {
  Mbarrier posted;
  int rounds, partial[2], mailbox[64];
};

KERNEL(96) {
  extern __shared__ __align__(16) char pool[];
  Storage &s = *reinterpret_cast<Storage *>(pool);
  const int t = threadIdx.x;
  if (t == 0) {
    mbarrier_init(&s.posted, 1), mbarrier_expect(&s.posted, sizeof s.mailbox);
    s.rounds = n;
  }
  cluster_sync();
  const int rounds = s.rounds;
  if (t < 64) {
    int best = 0;
    // A peer may have posted already.
    s.mailbox[t] = 0;
    named_sync(1, 64);
    for (int i = 0; i < rounds; ++i) {
      if (t % 32 == 0) s.partial[t / 32] = in[64 * i + t];
      named_sync(1, 64);
      best += s.partial[0] + s.partial[1];
    }
    remote_store_async(&s.mailbox[t], best, &s.posted, cluster_rank() ^ 1);
    mbarrier_wait(&s.posted, 0);
    out[64 * cluster_rank() + t] = s.mailbox[t];
  }
  __syncthreads();
}
