// Shared memory that nothing wrote, and what becomes of its value.
// RUN: %diagnoses
// RUN: ptxrun %t.ptx --kernel=slots_left_out --block=64 --undefined --expect=undefined
// RUN: ptxrun %t.ptx --kernel=padding_is_dropped --block=64 --undefined

WRAPPER int *half_filled(const int *in) {
  __shared__ int s[64];
  if (T < 32) s[T] = in[T];
  __syncthreads();
  return s;
}

// CHECK: [[@LINE+2]]:{{.*}}warning: warpfence: thread 16 reads 's[32]' here, which nothing has written, and such a value reaches thread 0's store at undefined.cu:[[@LINE+4]]
LAUNCHED(slots_left_out, 1, 64, any) {
  int sum = half_filled(in)[T % 32 * 2];
  for (int by = 16; by; by /= 2) sum += __shfl_down_sync(~0U, sum, by);
  if (T == 0) *out = sum;
}

// CHECK: [[@LINE+2]]:{{.*}}warning: warpfence: thread 32 reads 's[32]' here, {{.*}} reaches thread {{[0-9]+}}'s branch
LAUNCHED(decides_a_branch, 1, 64, any) {
  if (half_filled(in)[T] > 5) out[T] = 1;
}

// CHECK: [[@LINE+3]]:{{.*}}warning: warpfence: thread 32 reads 's[32]' here, {{.*}} reaches thread 0's atomic
LAUNCHED(through_other_memory, 1, 64, any) {
  __shared__ int copy[64];
  copy[T] = half_filled(in)[T];
  __syncthreads();
  atomicAdd(out, copy[63 - T]);
}

// No launch can be right, so the block need not be known.
// CHECK: [[@LINE+5]]:{{.*}}warning: warpfence: 'bins' is read here before anything has initialised it, and the value reaches the atomic
LAUNCHED(never_cleared, any, any, any) {
  __shared__ int bins[16];
  for (int i = T; i < n; i += blockDim.x) atomicAdd(&bins[in[i] & 15], 1);
  __syncthreads();
  if (T < 16) atomicAdd(&out[T], bins[T]);
}

LAUNCHED(padding_is_dropped, 1, 64, any) {
  int sum = half_filled(in)[T % 32 * 2];
  for (int by = 8; by; by /= 2) sum += __shfl_down_sync(~0U, sum, by);
  if (T == 0) *out = sum;
}

LAUNCHED(guard_may_drop_it, 1, 64, any) {
  const int value = half_filled(in)[T];
  out[T] = T < n ? value : 0;
  if (T < n) scratch[T] = value;
}

LAUNCHED(scatter_may_cover_it, 1, 64, any) {
  __shared__ int s[64];
  if (T < 32) s[T] = 0;
  __syncthreads();
  if (T == 0)
    for (int i = 0; i < n; ++i) s[in[i]] = i;
  __syncthreads();
  out[T] = s[T];
}

LAUNCHED(second_test_drops_it, 1, 64, any) {
  const int value = half_filled(in)[T];
  const bool counts = value > 0 && T < 32;
  if (counts) scratch[T] = 1;
  if (value > 7 && T < 32) out[T] = 2;
  if (value < 0 || T >= 32) return;
  out[T] = 1;
}

LAUNCHED(padding_is_clamped_in_place, 1, 64, any) {
  int *s = half_filled(in);
  if (s[T] < 0) s[T] = 0;
  if (T < 32) out[T] = s[T];
}

LAUNCHED(other_half_is_used, 1, 64, any) {
  const long long pair = (long long)half_filled(in)[T] << 32 | T;
  out[T] = (int)pair;
}

LAUNCHED(other_tile_is_padded_with_zeros, 1, 64, any) {
  __shared__ int weights[64];
  weights[T] = T < 32 ? in[64 + T] : 0;
  const int *s = half_filled(in);
  int sum = 0;
  for (int k = 0; k < 64; ++k) sum += s[k] * weights[k];
  out[T] = sum;
}

// CHECK: [[@LINE+5]]:{{.*}}warning: warpfence: thread 0 reads 's[32]' here, {{.*}} 'other_tile_is_full'
LAUNCHED(other_tile_is_full, 1, 64, any) {
  __shared__ int weights[64];
  weights[T] = in[64 + T] | 1;
  const int *s = half_filled(in);
  for (int k = 0; k < 64; ++k) out[T] += s[k] * weights[k];
}
