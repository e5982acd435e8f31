#include "machine/launch.h"

#include "ir/compute.h"

enum { GRID_CLUSTERS = 2, SHARED_BYTES = 48 << 10 };

// Two blocks that are run to be compared are all there are, so each is the other's neighbour and mirror.
static bool is_whole_grid(const wf_launch *launch) {
  return !launch->clustered && wf_volume(launch->blocks) > 1;
}

uint64_t wf_special_value(const wf_launch *launch, wf_special special, unsigned block, unsigned thread) {
  unsigned axis = special % 3;
  switch (special - (special < WF_RANK ? axis : 0)) {
  case WF_THREAD_X: return wf_coordinate(launch->block, thread, axis);
  case WF_BLOCK_SIZE_X: return launch->block[axis];
  case WF_BLOCK_X: return wf_coordinate(launch->blocks, block, axis);
  case WF_GRID_SIZE_X:
    if (wf_known_grid(launch, axis)) return wf_known_grid(launch, axis);
    return (uint64_t)launch->blocks[axis] *
           (axis || launch->rank_axes & 1 || is_whole_grid(launch) ? 1 : GRID_CLUSTERS);
  case WF_RANK_X: return launch->clustered ? wf_coordinate(launch->blocks, block, axis) : 0;
  case WF_CLUSTER_SIZE_X: return launch->clustered ? launch->blocks[axis] : 1;
  case WF_RANK: return launch->clustered ? block : 0;
  case WF_CLUSTER_SIZE: return launch->clustered ? wf_volume(launch->blocks) : 1;
  case WF_SHARED_SIZE: return SHARED_BYTES;
  case WF_LANE: return thread % WF_WARP_SIZE;
  default: return thread / WF_WARP_SIZE;
  }
}

uint64_t wf_default_input(const wf_launch *launch, const wf_op *input, uint64_t key) {
  if (input->code == WF_OP_SPECIAL) return wf_special_value(launch, input->variant, 0, 0);
  if (input->flags & WF_REAL) return wf_real_bits(launch->style == WF_STYLE_SMALL ? 0.5 : 2, input->bits);
  if (input->bits <= 8) return launch->style != WF_STYLE_SMALL;
  if (launch->style == WF_STYLE_LARGE) return launch->scale & wf_low_mask(input->bits);
  if (launch->style == WF_STYLE_SMALL)
    return launch->powers_of_two ? 1ULL << (launch->scale - 2)
                                 : launch->scale + ((key >> WF_OBJECT_SHIFT) + key / 4) % 3;
  return ((1U << 14) + wf_mix(key) % (1U << 14)) & wf_low_mask(input->bits - 1);
}

// Magnitudes are mixed, so that guards such as `x < 64` and `x > 500` both let some threads through.
uint64_t wf_sample_data(const wf_launch *launch, const wf_op *load, uint64_t key) {
  static const unsigned WIDTHS[] = {2, 5, 8, 10, 10, 10, 16, 64};
  const uint64_t noise = wf_mix2(key, launch->seed);
  if (load->flags & WF_REAL) return wf_real_bits((double)(noise % 4096) / 512 - 2, load->bits);
  uint64_t value = noise & wf_low_mask(WIDTHS[wf_mix(noise) % WF_COUNT_OF(WIDTHS)]);
  // A watched run wants each outcome of a test such as `count == 0` to be common.
  if (launch->watcher && noise >> 63) value = noise % 4;
  return value & wf_low_mask(load->bits ? load->bits : 64);
}

// Two loads of one word are one input, as in `kind = header[0] & 31; count = header[0] >> 32`.
static bool is_same_input(const wf_op *a, const wf_op *b) {
  if (a->code != WF_OP_LOAD || b->code != WF_OP_LOAD) return a == b;
  return a->bits == b->bits && wf_are_same_value(a->args[WF_ADDRESS], b->args[WF_ADDRESS]);
}

const wf_setting *wf_find_setting(const wf_launch *launch, const wf_op *op) {
  WF_EACH (setting, launch->settings)
    if (is_same_input(setting->op, op)) return setting;
  return NULL;
}

// The first block's index and the grid's size are multiples of the cluster's.
static uint64_t in_whole_clusters(const wf_launch *launch, wf_special special, uint64_t value) {
  unsigned axis = special % 3, extent = launch->blocks[axis];
  if (launch->rank_axes >> axis & 1) return wf_special_value(launch, special, 0, 0);
  return (value + extent - 1) / extent * extent;
}

wf_launch wf_with_setting(wf_arena *arena, const wf_launch *launch, const wf_op *op, uint64_t value) {
  wf_launch copy = *launch;
  memset(&copy.settings, 0, sizeof copy.settings);
  WF_EACH (setting, launch->settings)
    if (!is_same_input(setting->op, op)) WF_PUSH(arena, copy.settings, *setting);
  // No sample leaves a grid that the source states.
  bool is_of_grid = op->code == WF_OP_SPECIAL && op->variant >= WF_BLOCK_X && op->variant <= WF_GRID_SIZE_Z;
  unsigned extent = is_of_grid ? wf_known_grid(launch, op->variant % 3) : 0;
  if (extent)
    value = op->variant >= WF_GRID_SIZE_X
                ? extent
                : WF_MIN(value, extent - WF_MIN(extent, launch->blocks[op->variant % 3]));
  if (is_of_grid && launch->clustered) value = in_whole_clusters(launch, op->variant, value);
  WF_PUSH(arena, copy.settings, (wf_setting){op, value & wf_low_mask(op->bits)});
  return copy;
}
