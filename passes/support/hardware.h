// What the hardware fixes, and the arithmetic of block and grid shapes.
#ifndef WF_SUPPORT_HARDWARE_H
#define WF_SUPPORT_HARDWARE_H

enum {
  WF_WARP_SIZE = 32,
  WF_WARPGROUP_SIZE = 128,
  WF_MAX_WARPS = 32,
  WF_MAX_BLOCK_THREADS = 1024,
  WF_MAX_BLOCK_DEPTH = 64, // along z
  WF_MAX_BLOCKS = 16,      // in a cluster
  WF_BARRIER_IDS = 16,
  WF_MBARRIER_BYTES = 8,
  WF_MAX_SHARED_BYTES = 227 << 10,
  WF_BANKS = 32,
  WF_BANK_BYTES = 4,
  WF_BANK_LINE_BYTES = WF_BANKS * WF_BANK_BYTES, // what one pass can serve
  WF_VECTOR_BYTES = 16,                          // the widest access of one lane
  WF_TENSOR_COLUMNS = 512,
};

static inline unsigned wf_volume(const unsigned extents[3]) { return extents[0] * extents[1] * extents[2]; }

// The coordinate along `axis` of a linear index.
static inline unsigned wf_coordinate(const unsigned extents[3], unsigned index, unsigned axis) {
  for (unsigned i = 0; i < axis; ++i) index /= extents[i];
  return index % extents[axis];
}

#endif
