// Accesses mostly differ only by a shift, so their events share one list of offsets.
#include "machine/machine.h"

#include "support/vectorise.h"

WF_VECTORISED static bool matches(const wf_offsets *known, const uint64_t *addresses, uint32_t count) {
  if (!known || known->count != count) return false;
  uint64_t first = addresses[0], differences = 0;
  for (size_t i = 0; i < count; ++i) differences |= (addresses[i] - first) ^ (uint64_t)known->at[i];
  return !differences;
}

const wf_offsets *wf_share_offsets(wf_machine *m, const uint64_t *addresses, uint32_t count) {
  uint64_t key = count;
  for (uint32_t i = 1; i < count; i = 3 * i - 1) key = key * 0x9E3779B1 + addresses[i] - addresses[0];
  uint64_t *slot = wf_map_slot(m->arena, &m->offsets, wf_mix2(key, addresses[count - 1] - addresses[0]) >> 1);
  const wf_offsets *known = (const wf_offsets *)(uintptr_t)*slot;
  if (matches(known, addresses, count)) return known;
  wf_offsets *made = wf_alloc(m->arena, sizeof *made + count * sizeof *made->at);
  made->count = count;
  made->runs = 1;
  for (uint32_t i = 1; i < count; ++i) {
    int64_t offset = made->at[i] = (int64_t)(addresses[i] - addresses[0]);
    made->low = WF_MIN(made->low, offset);
    made->high = WF_MAX(made->high, offset);
    made->bits |= (uint64_t)offset;
    made->runs += addresses[i] != addresses[i - 1];
  }
  *slot = (uintptr_t)made;
  return made;
}
