// One way to launch a kernel: its shape and all its inputs.
#ifndef WF_MACHINE_LAUNCH_H
#define WF_MACHINE_LAUNCH_H

#include "ir/outcome.h"
#include "ir/program.h"

enum { WF_FORCED_ALONE = 1 };

// How the inputs that no setting names get their values.
typedef enum wf_style {
  WF_STYLE_LARGE,   // all equal and a multiple of the block, which meets most unstated preconditions
  WF_STYLE_SMALL,   // a few items, so that loops end and guards cut the block short
  WF_STYLE_GENERIC, // huge and unrelated, so that two addresses meet only if they always do
} wf_style;

typedef struct wf_setting {
  const wf_op *op; // an input, or a comparison whose result is forced
  uint64_t value;
} wf_setting;

typedef struct wf_launch {
  unsigned block[3];
  unsigned blocks[3];           // how many run together
  bool clustered;               // whether those are one cluster
  unsigned rank_axes;           // a bit for each axis along which the grid is one cluster long
  wf_launch_origin origin;      // of the block's shape
  const wf_known_launch *known; // or null
  wf_style style;
  uint64_t scale;     // the value of the inputs in the large style, and the least in the small one
  bool powers_of_two; // small inputs are too
  unsigned patience;  // multiplies the iterations after which a loop is cut short
  uint64_t seed;      // of the data in memory
  WF_VEC(wf_setting) settings;
  // By block index, and may be null: zero unless the block runs only because a comparison is forced. Blocks
  // that many threads could really run together share a number above WF_FORCED_ALONE.
  const uint32_t *forced_blocks;
  const uint32_t *least_trips; // by loop id, for a launch that is aimed at a pair of accesses; else null
  struct wf_watcher *watcher;  // or null
  const wf_loop *repeated;     // goes round once more, whatever the data says; or null
  bool skips_shared;           // it is proved free of races
  bool skips_moving_global;    // global addresses that depend on arguments are not recorded
  bool records_nothing;        // it is run only to see that it ends
  bool stops_at_overrun;       // the shape is still a guess
  bool wants_whole_loops;      // no loop with a barrier may be cut short, or the inputs are too large
  bool stops_at_long_loop;     // the inputs are still too large
} wf_launch;

static inline bool wf_has_known_shape(const wf_launch *launch) { return launch->origin <= WF_ORIGIN_LAUNCH; }
// The grid's extent, or zero if a sample may choose it.
static inline unsigned wf_known_grid(const wf_launch *launch, unsigned axis) {
  return launch->known ? launch->known->grid[axis] : 0;
}

// Each block's thread ids start at a multiple of this, so that no warp or warpgroup spans two blocks.
static inline unsigned wf_block_stride(const wf_launch *launch) {
  return (wf_volume(launch->block) + WF_WARPGROUP_SIZE - 1) / WF_WARPGROUP_SIZE * WF_WARPGROUP_SIZE;
}

// The value of a special register. `block` counts among those that run together.
uint64_t wf_special_value(const wf_launch *launch, wf_special special, unsigned block, unsigned thread);
// The value of an input that no setting names. `key` tells inputs apart.
uint64_t wf_default_input(const wf_launch *launch, const wf_op *input, uint64_t key);
// What per-thread data at `key` holds.
uint64_t wf_sample_data(const wf_launch *launch, const wf_op *load, uint64_t key);

// A copy of the launch in which `op` has this value.
wf_launch wf_with_setting(wf_arena *arena, const wf_launch *launch, const wf_op *op, uint64_t value);
const wf_setting *wf_find_setting(const wf_launch *launch, const wf_op *op);

#endif
