// Scratch shared memory for library functions.
#ifndef WARPFENCE_WORKSPACE_H
#define WARPFENCE_WORKSPACE_H

// An expression in device code: a `void *` to `bytes` bytes of shared memory, aligned to `align`. Both are
// constants. Each place where the macro is written has a buffer of its own, which behaves as a __shared__
// array declared there. The plugin can overlay it with whatever is not live at the same time.
//   float *partials = static_cast<float *>(WARPFENCE_WORKSPACE(32 * sizeof(float), 16));
#define WARPFENCE_WORKSPACE(bytes, align)                                                                    \
  ([]() -> void * {                                                                                          \
    static_assert((bytes) > 0, "WARPFENCE_WORKSPACE needs a positive size");                                 \
    static_assert((align) > 0 && (align) <= 1024 && ((align) & ((align) - 1)) == 0,                          \
                  "WARPFENCE_WORKSPACE needs an alignment that is a power of two up to 1024");               \
    __shared__ __align__(align) unsigned char workspace[bytes];                                              \
    return workspace;                                                                                        \
  }())

#endif
