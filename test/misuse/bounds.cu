// Shared accesses out of bounds or at a wrong offset.
// RUN: %diagnoses
// RUN: ptxrun %t.ptx --kernel=before_start --block=64 --expect=bounds

struct __align__(16) Quad {
  int x, y, z, w;
};

WRAPPER int *filled(const int *in) {
  __shared__ __align__(16) int s[64];
  if (T < 64) s[T] = in[T];
  __syncthreads();
  return s;
}

// CHECK: [[@LINE+1]]:{{.*}}warning: warpfence: thread 0 reads 's[-1]' here, before its start
LAUNCHED(before_start, 1, 64, any) { out[T] = filled(in)[T - 1]; }

// CHECK: [[@LINE+3]]:{{.*}}warning: warpfence: thread 0 reads 's[64]' here, past the end of its 64 elements
LAUNCHED(known_count, 1, 64, 65) {
  const int *s = filled(in);
  for (int i = 0; i < n; ++i) out[T] += s[i];
}

// CHECK: [[@LINE+3]]:{{.*}}warning: warpfence: thread 63 reads 's[64]' here
LAUNCHED(in_every_iteration, 1, 64, any) {
  const int *s = filled(in);
  for (int i = 0; i < n; ++i) out[i * 64 + T] = s[T + 1];
}

// CHECK: [[@LINE+3]]:{{.*}}warning: warpfence: thread 1 reads 's[2]' here, at an offset of 8 bytes, with an access that needs a multiple of 16
LAUNCHED(wrong_offset, 1, 64, any) {
  const int *s = filled(in);
  if (T < 16) reinterpret_cast<Quad *>(out)[T] = *reinterpret_cast<const Quad *>(s + T * 2);
}

LAUNCHED(count_may_be_small, 1, 64, any) {
  const int *s = filled(in);
  for (int i = 0; i < n; ++i) out[T] += s[i];
}

LAUNCHED(guard_may_hold, 1, 128, any) {
  const int *s = filled(in);
  if (T < n) out[T] = s[T];
}

LAUNCHED(index_may_fit, 1, 64, any) { out[T] = filled(in)[in[T]]; }
LAUNCHED(block_may_be_small, 1, any, any) { out[T] = filled(in)[T + 32]; }
