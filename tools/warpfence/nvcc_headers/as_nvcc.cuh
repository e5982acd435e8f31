// Forced into each file that was written for nvcc: what nvcc has built in and clang lacks.
// The code is only analysed, never run, so a cache hint can be dropped and a scope widened.
#pragma once
#pragma clang system_header

// Code under `#ifdef __NVCC__` is the code that ships. These libraries have their own support for clang, and
// must choose it before they can see the macro.
#if __has_include(<nv/target>)
#include <nv/target>
#endif
#if __has_include(<cuda/std/__cccl/compiler.h>)
#include <cuda/std/__cccl/compiler.h>
#elif __has_include(<cuda/std/version>)
#include <cuda/std/version>
#endif
#ifndef WARPFENCE_NOT_NVCC
#define __NVCC__ 1
#endif
#define _CG_CLUSTER_INTRINSICS_AVAILABLE 1

// nvcc's own preamble includes these, and host code relies on it.
#include <math.h>
#include <time.h>

#undef __managed__
#define __managed__ __device__

#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

// Templates, so that the overloads of the toolkit or of the user come first.
namespace __warpfence {
template <class T> struct same { typedef T type; };
} // namespace __warpfence
#define WARPFENCE_BUILT_IN template <class T> __device__ __forceinline__ __attribute__((nodebug))
WARPFENCE_BUILT_IN T __ldca(const T *from) { return *from; }
WARPFENCE_BUILT_IN T __ldlu(const T *from) { return *from; }
WARPFENCE_BUILT_IN void __stcg(T *to, typename __warpfence::same<T>::type value) { *to = value; }
WARPFENCE_BUILT_IN void __stcs(T *to, typename __warpfence::same<T>::type value) { *to = value; }
WARPFENCE_BUILT_IN void __stwb(T *to, typename __warpfence::same<T>::type value) { *to = value; }
#undef WARPFENCE_BUILT_IN

// nvcc has these for host code too. The pack makes std::min and the user's own the better match.
namespace __warpfence {
template <bool> struct only_if {};
template <> struct only_if<true> { typedef void type; };
} // namespace __warpfence
#define WARPFENCE_ON_HOST(name)                                                                              \
  template <class A, class B, class... None,                                                                 \
            class = typename __warpfence::only_if<__is_arithmetic(A) && __is_arithmetic(B)>::type>           \
  __host__ decltype(A() + B()) name(A, B, None...);
WARPFENCE_ON_HOST(min)
WARPFENCE_ON_HOST(max)
#undef WARPFENCE_ON_HOST

enum {
  __NV_ATOMIC_RELAXED = __ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME = __ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE = __ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE = __ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL = __ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST = __ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};
// The last argument, which may be left out, is the scope.
#define __nv_atomic_load(from, to, order, ...) __atomic_load(from, to, order)
#define __nv_atomic_load_n(from, order, ...) __atomic_load_n(from, order)
#define __nv_atomic_store(to, from, order, ...) __atomic_store(to, from, order)
#define __nv_atomic_store_n(to, value, order, ...) __atomic_store_n(to, value, order)
#define __nv_atomic_exchange(at, from, to, order, ...) __atomic_exchange(at, from, to, order)
#define __nv_atomic_exchange_n(at, value, order, ...) __atomic_exchange_n(at, value, order)
#define __nv_atomic_compare_exchange(at, expected, desired, weak, success, failure, ...)                     \
  __atomic_compare_exchange(at, expected, desired, weak, success, failure)
#define __nv_atomic_compare_exchange_n(at, expected, desired, weak, success, failure, ...)                   \
  __atomic_compare_exchange_n(at, expected, desired, weak, success, failure)
#define __nv_atomic_fetch_add(at, value, order, ...) __atomic_fetch_add(at, value, order)
#define __nv_atomic_fetch_sub(at, value, order, ...) __atomic_fetch_sub(at, value, order)
#define __nv_atomic_fetch_and(at, value, order, ...) __atomic_fetch_and(at, value, order)
#define __nv_atomic_fetch_or(at, value, order, ...) __atomic_fetch_or(at, value, order)
#define __nv_atomic_fetch_xor(at, value, order, ...) __atomic_fetch_xor(at, value, order)
#define __nv_atomic_fetch_min(at, value, order, ...) __atomic_fetch_min(at, value, order)
#define __nv_atomic_fetch_max(at, value, order, ...) __atomic_fetch_max(at, value, order)
#define __nv_atomic_add(...) ((void)__nv_atomic_fetch_add(__VA_ARGS__))
#define __nv_atomic_sub(...) ((void)__nv_atomic_fetch_sub(__VA_ARGS__))
#define __nv_atomic_and(...) ((void)__nv_atomic_fetch_and(__VA_ARGS__))
#define __nv_atomic_or(...) ((void)__nv_atomic_fetch_or(__VA_ARGS__))
#define __nv_atomic_xor(...) ((void)__nv_atomic_fetch_xor(__VA_ARGS__))
#define __nv_atomic_min(...) ((void)__nv_atomic_fetch_min(__VA_ARGS__))
#define __nv_atomic_max(...) ((void)__nv_atomic_fetch_max(__VA_ARGS__))
#define __nv_atomic_thread_fence(order, ...) __atomic_thread_fence(order)
