// The executor's options, output and exit statuses, on a sum that lacks a barrier.
// RUN: %ptx -O2 -gline-tables-only %s -o %t.ptx
// RUN: %ptx -O2 -DREFERENCE %s -o %t.right.ptx
// RUN: ptxrun %t.right.ptx --arg=iota:64 --arg=zeros:1 --print=1 | FileCheck %s --check-prefix=RIGHT
// RUN: not ptxrun %t.ptx --same-as=%t.right.ptx | FileCheck %s --check-prefix=RACY
// RUN: sh -c 'ptxrun "$0"; test $? = 3' %t.ptx
// RUN: ptxrun %t.ptx --expect=race --schedule=reverse
// RUN: ptxrun %t.ptx --expect=deadlock,race --schedule=7
// RUN: not ptxrun %t.right.ptx --expect=race
// RUN: printf '%%s\n' --arg=ones --arg=iota > %t.batch
// RUN: not ptxrun %t.right.ptx --batch=%t.batch 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: printf '%%s --arg=zeros\n' --arg=ones --arg=iota > %t.batch
// RUN: ptxrun %t.right.ptx --batch=%t.batch --print=1:1 | FileCheck %s --check-prefix=BATCH
// RUN: ptxrun %t.right.ptx --print=1:1 > %t.first
// RUN: ptxrun %t.right.ptx --print=1:1 --data=1 | not cmp - %t.first
// RUN: not ptxrun %t.ptx --reports=1 | grep -c ^race: | grep -x 1
// RUN: not ptxrun %s 2>&1 | FileCheck %s --check-prefix=SYNTAX

// RIGHT: argument 1: 2016
// RIGHT-NEXT: executed: warp=0 named=0 block=1 cluster=0 fences=0 waits=0
// RIGHT: result: clean
// COUNT: 'sum' takes 2 arguments
// BATCH: argument 1: 64
// BATCH: argument 1: 2016
// SYNTAX: expected a directive, found 'extern'

extern "C" __global__ __launch_bounds__(64) void sum(const int *in, int *out) {
  __shared__ int values[64];
  // RACY: race: thread 1 of block 0 at command_line.cu:[[@LINE+1]] {{.*}} writes '{{.*}}values'+4 with no order after the read by thread 0
  values[threadIdx.x] = in[threadIdx.x];
  NEEDED(__syncthreads();)
  if (threadIdx.x != 0) return;
  int total = 0;
  for (int value : values) total += value;
  // RACY: wrong: word 0 of argument 1
  *out = total;
}
