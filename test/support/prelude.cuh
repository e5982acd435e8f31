// The little of CUDA that tests need, so that they compile in milliseconds with -nocudainc.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __forceinline__ inline __attribute__((always_inline))
#include <__clang_cuda_builtin_vars.h>

// Without debug information, a message names the line that calls the wrapper.
#define WRAPPER static __device__ __forceinline__ __attribute__((nodebug))

// A kernel that ptxrun can launch with no options: `in` is pseudo-random, the other buffers are zero, n is 4.
#define KERNEL_PARAMETERS const int *in, int *out, int *scratch, int n
#define KERNEL(threads) extern "C" __global__ __launch_bounds__(threads) void kernel(KERNEL_PARAMETERS)

// The synchronisation that a test leaves out, unless it is compiled with -DREFERENCE.
// STEP is for a test with several: it leaves out the one whose number is LEFT_OUT.
#ifdef REFERENCE
#define NEEDED(...) __VA_ARGS__
#define STEP(number, ...) __VA_ARGS__
#else
#define NEEDED(...)
#define STEP(number, ...) if constexpr (number != LEFT_OUT) { __VA_ARGS__ }
#endif

WRAPPER void __syncwarp(unsigned mask = ~0U) { __nvvm_bar_warp_sync(mask); }
WRAPPER int __syncthreads_count(int vote) { return __nvvm_bar0_popc(vote); }
WRAPPER int __syncthreads_or(int vote) { return __nvvm_bar0_or(vote); }
WRAPPER void __threadfence_block() { __nvvm_membar_cta(); }
WRAPPER void __threadfence() { __nvvm_membar_gl(); }
WRAPPER int __shfl_sync(unsigned mask, int value, int lane) {
  return __nvvm_shfl_sync_idx_i32(mask, value, lane, 31);
}
WRAPPER int __shfl_down_sync(unsigned mask, int value, int by) {
  return __nvvm_shfl_sync_down_i32(mask, value, by, 31);
}
WRAPPER int __shfl_xor_sync(unsigned mask, int value, int by) {
  return __nvvm_shfl_sync_bfly_i32(mask, value, by, 31);
}
WRAPPER unsigned __ballot_sync(unsigned mask, int vote) { return __nvvm_vote_ballot_sync(mask, vote); }
WRAPPER int atomicAdd(int *address, int value) { return __nvvm_atom_add_gen_i(address, value); }
WRAPPER int atomicExch(int *address, int value) { return __nvvm_atom_xchg_gen_i(address, value); }
WRAPPER int atomicCAS(int *address, int expected, int value) {
  return __nvvm_atom_cas_gen_i(address, expected, value);
}

WRAPPER unsigned shared_address(const volatile void *pointer) {
  return (unsigned)(unsigned long long)(const volatile __attribute__((address_space(3))) void *)pointer;
}
