// Controls for the warpfence plugin. All of them compile without it, and under nvcc.
#ifndef WARPFENCE_CONTROLS_H
#define WARPFENCE_CONTROLS_H

#if defined(__clang__) && defined(__CUDA__) && defined(__CUDA_ARCH__)
#define WARPFENCE_DETAIL_ATTRIBUTE(...) __attribute__((annotate(__VA_ARGS__)))
#define WARPFENCE_DETAIL_MARK(pointer, text) ((void)__builtin_annotation((unsigned long long)(pointer), text))
#else
#define WARPFENCE_DETAIL_ATTRIBUTE(...)
#define WARPFENCE_DETAIL_MARK(pointer, text) ((void)(pointer))
#endif

// On a kernel: neither check nor change it.
//   __global__ void WARPFENCE_SKIP kernel(...)
#define WARPFENCE_SKIP WARPFENCE_DETAIL_ATTRIBUTE("warpfence.skip")

// On a kernel: it is only ever launched with this block shape.
//   __global__ void WARPFENCE_BLOCK(16, 16, 1) kernel(...)
#define WARPFENCE_BLOCK(x, y, z) WARPFENCE_DETAIL_ATTRIBUTE("warpfence.block", (int)(x), (int)(y), (int)(z))

// A statement: races on the variable or buffer that `pointer` points into are intended.
//   WARPFENCE_ACCEPT_RACE(&found);
#define WARPFENCE_ACCEPT_RACE(pointer) WARPFENCE_DETAIL_MARK(pointer, "warpfence.accept_race")

// A statement: check the global buffer that `pointer` points into as strictly as shared memory.
//   WARPFENCE_SCRATCH(workspace);
#define WARPFENCE_SCRATCH(pointer) WARPFENCE_DETAIL_MARK(pointer, "warpfence.scratch")

// On a kernel, like __cluster_dims__. Without the plugin clang 22 drops that silently, and this stops the
// build.
//   __global__ void WARPFENCE_CLUSTER_DIMS(2, 1, 1) kernel(...)
#if defined(__clang__) && defined(__CUDA__) && defined(__CUDA_ARCH__)
namespace warpfence {
namespace detail {
// The plugin empties `cluster_guard`. Without the plugin the call reaches the backend and stops the build.
__device__ void cluster_dims_need_the_plugin()
    __attribute__((error("WARPFENCE_CLUSTER_DIMS needs -fpass-plugin=libwarpfence.so")));
template <int> __device__ __attribute__((used)) void cluster_guard() { cluster_dims_need_the_plugin(); }
} // namespace detail
} // namespace warpfence
#define WARPFENCE_CLUSTER_DIMS(x, y, z)                                                                      \
  WARPFENCE_DETAIL_ATTRIBUTE("warpfence.cluster", (int)(x), (int)(y), (int)(z),                              \
                             +::warpfence::detail::cluster_guard<0>)
#elif defined(__NVCC__)
#define WARPFENCE_CLUSTER_DIMS(x, y, z) __cluster_dims__(x, y, z)
#else
#define WARPFENCE_CLUSTER_DIMS(x, y, z)
#endif

#endif
