// The banks' arbitration. A pass gives one word of each bank to all the lanes that want it:
//
//     s[threadIdx.x]       1 pass
//     s[threadIdx.x / 2]   1 pass, by broadcast
//     s[threadIdx.x * 2]   2 passes
//
// 8-byte accesses are served by half warps and 16-byte ones by quarter warps. If the lanes come in pairs with
// one address, twice as many are served together.
#include "pack/bank_passes.h"

#include "support/math.h"

#include <assert.h>

static bool takes_part(const wf_warp_access *access, unsigned lane) { return access->lanes >> lane & 1; }

static bool comes_in_pairs(const wf_warp_access *access, unsigned distance) {
  for (unsigned lane = 0; lane < WF_WARP_SIZE; ++lane) {
    const unsigned partner = lane ^ distance;
    if (!takes_part(access, lane) || !takes_part(access, partner)) continue;
    if (access->offsets[lane] != access->offsets[partner]) return false;
  }
  return true;
}

static unsigned lanes_served_together(const wf_warp_access *access) {
  if (access->bytes <= WF_BANK_BYTES) return WF_WARP_SIZE;
  const unsigned lanes = WF_BANK_LINE_BYTES / access->bytes;
  return comes_in_pairs(access, 1) || comes_in_pairs(access, 2) ? 2 * lanes : lanes;
}

// Wide accesses are aligned, so two of them meet in their first bank or not at all.
static unsigned serve(const wf_warp_access *access, unsigned first, unsigned end, unsigned earlier,
                      wf_bank_grid *grid) {
  uint32_t queues[WF_BANKS][WF_WARP_SIZE];
  uint8_t lengths[WF_BANKS] = {0};
  const unsigned words = WF_MAX(access->bytes / WF_BANK_BYTES, 1);
  unsigned passes = 0;
  for (unsigned lane = first; lane < end; ++lane) {
    if (!takes_part(access, lane)) continue;
    const uint32_t word = access->offsets[lane] / WF_BANK_BYTES, bank = word % WF_BANKS;
    unsigned place = 0;
    while (place < lengths[bank] && queues[bank][place] != word) ++place;
    if (place < lengths[bank]) continue;
    queues[bank][lengths[bank]++] = word;
    passes = WF_MAX(passes, place + 1);
    assert(earlier + place < WF_WARP_SIZE);
    for (unsigned i = 0; grid && i < words; ++i)
      grid->lane[earlier + place][(bank + i) % WF_BANKS] = (uint8_t)(lane + 1);
  }
  return passes;
}

wf_passes wf_count_passes(const wf_warp_access *access, wf_bank_grid *grid) {
  assert(access->lanes && access->bytes <= WF_VECTOR_BYTES);
  const unsigned together = lanes_served_together(access);
  wf_passes passes = {0};
  for (unsigned first = 0; first < WF_WARP_SIZE; first += together) {
    const unsigned taken = serve(access, first, first + together, passes.taken, grid);
    passes.taken += taken;
    passes.least += taken != 0;
  }
  return passes;
}
