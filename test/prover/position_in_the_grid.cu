// A warp's index in the grid is the same in all its lanes, however it is computed, so the other arm of a
// test of it needs no warp barrier.
// RUN: %{verdicts}
#define CASE(name, index)                                                                                    \
  extern "C" __global__ __launch_bounds__(128) void name(KERNEL_PARAMETERS) {                                \
    __shared__ int s[128];                                                                                   \
    const int t = threadIdx.x, narrow = blockIdx.x * 128 + t;                                                \
    const unsigned long long wide = 128ULL * blockIdx.x + t;                                                 \
    if ((index) < n) {                                                                                       \
      s[t] = in[t];                                                                                          \
      out[wide] = s[t ^ 16];                                                                                 \
    }                                                                                                        \
    __syncthreads();                                                                                         \
  }

// CHECK-LABEL: kernel 'quotient':
// CHECK: inserted bar.warp.sync 0xffffffff{{$}}
CASE(quotient, narrow / 32)

// CHECK-LABEL: kernel 'signed_shift':
// CHECK: inserted bar.warp.sync 0xffffffff{{$}}
CASE(signed_shift, narrow >> 5)

// CHECK-LABEL: kernel 'unsigned_quotient':
// CHECK: inserted bar.warp.sync 0xffffffff{{$}}
CASE(unsigned_quotient, (unsigned)narrow / 32)

// CHECK-LABEL: kernel 'wide_quotient':
// CHECK: inserted bar.warp.sync 0xffffffff{{$}}
CASE(wide_quotient, wide / 32)

// CHECK-LABEL: kernel 'widened_quotient':
// CHECK: inserted bar.warp.sync 0xffffffff{{$}}
CASE(widened_quotient, (long long)narrow / 32)

// CHECK-LABEL: kernel 'rounded_down':
// CHECK: inserted bar.warp.sync 0xffffffff{{$}}
CASE(rounded_down, narrow & ~31)

// CHECK-LABEL: kernel 'less_its_lane':
// CHECK: inserted bar.warp.sync 0xffffffff{{$}}
CASE(less_its_lane, narrow - narrow % 32)

// CHECK-LABEL: kernel 'in_a_tile':
// CHECK: inserted bar.warp.sync 0xffffffff{{$}}
CASE(in_a_tile, narrow % 256 / 32)

// CHECK-LABEL: kernel 'whole_warps_on':
// CHECK: inserted bar.warp.sync 0xffffffff{{$}}
CASE(whole_warps_on, (narrow + 64) / 32)

// CHECK-LABEL: kernel 'one_lane_on':
// CHECK: inserted bar.warp.sync 0xffffffff on each path
CASE(one_lane_on, (narrow + 1) / 32)

// CHECK-LABEL: kernel 'half_a_warp':
// CHECK: inserted bar.warp.sync 0xffffffff on each path
CASE(half_a_warp, narrow / 16)
