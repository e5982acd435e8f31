// A plain store after a fence races with the thread that polls it, except under --plain-signals.
// RUN: %ptx -O0 %s -o %t.ptx
// RUN: ptxrun %t.ptx --expect=race
// RUN: ptxrun %t.ptx --plain-signals
// RUN: %ptx -O0 -DUNFENCED %s -o %t.ptx
// RUN: ptxrun %t.ptx --plain-signals --expect=race

KERNEL(2) {
  if (threadIdx.x == 0) {
    scratch[1] = in[0];
#ifndef UNFENCED
    __threadfence();
#endif
    scratch[0] = 1;
  } else {
    while (atomicAdd(scratch, 0) == 0) {
    }
    __threadfence();
    *out = scratch[1];
  }
}
