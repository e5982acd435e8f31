// Lifetimes when threads are in different places, and while copies are in flight.
// RUN: %{compare}
#include "cases.cuh"

// An exchange among the 64 threads of one role.
WRAPPER int role_exchange(int *buffer, int barrier, int value) {
  buffer[T % 64] = value;
  named_sync(barrier, 64);
  value = 3 * buffer[63 - T % 64] + 1;
  named_sync(barrier, 64);
  return value;
}

// bytes: 512
CASE(two_roles) {
  __shared__ int first[64], second[64], after[THREADS];
  const int value = T < 64 ? role_exchange(first, 1, in[T]) : role_exchange(second, 2, in[T]);
  __syncthreads();
  out[T] = exchange(after, value);
}

// No proof follows a named barrier, so a role's own phases do not share.
// bytes: 768
CASE(phases_within_a_role) {
  __shared__ int a[64], b[64], other[64];
  out[T] = T < 64 ? role_exchange(b, 1, role_exchange(a, 1, in[T])) : role_exchange(other, 2, in[T]);
}

// bytes: 512
CASE(teams_in_the_same_code) {
  __shared__ int a[2][64], b[2][64];
  const int team = T / 64;
  out[T] = role_exchange(b[team], 1 + team, role_exchange(a[1 - team], 1 + team, in[T]));
}

// The consumer comes first in the program, and runs last.
// bytes: 512
CASE(consumer_before_producer) {
  __shared__ int message[64], work[64];
  if (T < 64) {
    named_sync(1, THREADS);
    out[T] = message[63 - T];
  }
  if (T >= 64) {
    message[T - 64] = in[T];
    out[T] = role_exchange(work, 2, in[T]);
    named_arrive(1, THREADS);
  }
}

// The halves take turns in the same code, and the second reads what the first wrote further down.
// bytes: 512
CASE(taking_turns) {
  __shared__ int baton[64], work[64];
  const int half = T / 64;
  int value = in[T];
  named_sync(1 + half, 64 + 64 * half);
  if (half) value += baton[63 - T % 64];
  named_sync(3 + half, 64);
  baton[T % 64] = value;
  out[T] = role_exchange(work, 3 + half, value);
  if (!half) named_arrive(2, THREADS);
}

// bytes: 1024
CASE(load_in_flight) {
  __shared__ int fetched[THREADS], meanwhile[THREADS], after[THREADS];
  copy_async(fetched + T, in + T);
  copy_commit();
  int value = exchange(meanwhile, in[T + 200]);
  copy_wait<0>();
  __syncthreads();
  value += fetched[MIRROR];
  __syncthreads();
  out[T] = exchange(after, value);
}

// Nothing reads the copy, but it lands all the same.
// bytes: 1024
CASE(unread_load_in_flight) {
  __shared__ int fetched[THREADS], meanwhile[THREADS];
  copy_async(fetched + T, in + T);
  copy_commit();
  out[T] = exchange(meanwhile, in[T + 200]);
  copy_wait<0>();
}

// bytes: 1024
CASE(older_group_complete) {
  __shared__ int first[THREADS], second[THREADS], after[THREADS];
  copy_async(first + T, in + T);
  copy_commit();
  copy_async(second + T, in + T + 200);
  copy_commit();
  copy_wait<1>();
  __syncthreads();
  int value = first[MIRROR];
  __syncthreads();
  value = exchange(after, value);
  copy_wait<0>();
  out[T] = value + second[T];
}

// bytes: 1024
CASE(store_in_flight) {
  __shared__ __align__(16) int staged[THREADS], meanwhile[THREADS], after[THREADS];
  staged[T] = in[T];
  proxy_fence();
  __syncthreads();
  if (T == 0) {
    bulk_store(scratch, staged, sizeof staged);
    bulk_commit();
  }
  const int value = exchange(meanwhile, in[T + 200]);
  if (T == 0) bulk_wait<0>();
  __syncthreads();
  out[T] = exchange(after, value);
}

// The mbarrier keeps its bytes, and the bulk load needs a proxy fence after the stores that it replaces.
// bytes: 520
CASE(bulk_load_after_stores) {
  __shared__ Mbarrier loaded;
  __shared__ __align__(16) int before[THREADS], tile[THREADS];
  if (T == 0) mbarrier_init(&loaded, 1);
  const int value = exchange(before, in[T]);
  if (T == 0) {
    mbarrier_expect(&loaded, sizeof tile);
    bulk_load(tile, in + 256, sizeof tile, &loaded);
  }
  mbarrier_wait(&loaded, 0);
  out[T] = value + tile[MIRROR];
}
