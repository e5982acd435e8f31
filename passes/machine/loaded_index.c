#include "machine/loaded_index.h"

// A term that is subtracted makes an index relative, as in `i - first`, and then the sample is the better
// guide.
static wf_spread add_terms(wf_machine *m, const wf_address_form *form, uint32_t thread, wf_trust trust) {
  wf_spread result = {.is_stated = true};
  uint64_t span = 0, coarsest = 0;
  WF_EACH (loaded, form->loaded) {
    uint8_t raw = trust == WF_TRUST_NONE ? WF_RAW_VARYING : wf_raw(m, loaded->value);
    wf_term term = *loaded;
    term.scale = (int64_t)((uint64_t)term.scale * wf_get_or(m, term.factor, thread, 1));
    int64_t limit = term.limit ? wf_signed(wf_get(m, term.limit, thread), term.limit->bits) : 0;
    if (limit > term.low) term.high = WF_MIN(term.high, limit - 1);
    if (raw && (term.scale <= 0 || term.scale > WF_MAX_ACCESS_BYTES) && form->loaded.count > 1)
      return (wf_spread){0};
    bool block_wide = trust != WF_TRUST_SHARED && raw && !(wf_depends(m->facts, term.value) & WF_ON_THREAD);
    if ((!(raw & WF_RAW_VARYING) && !block_wide) || !term.scale ||
        llabs(term.scale / 2) > WF_MAX_ACCESS_BYTES)
      continue;
    WF_PUSH(m->arena, result.terms, term);
    result.is_stated &= term.is_stated;
    result.low += term.scale * (term.scale > 0 ? term.low : term.high);
    coarsest = WF_MAX(coarsest, (uint64_t)llabs(term.scale));
  }
  WF_EACH (term, result.terms) {
    uint64_t scale = (uint64_t)llabs(term->scale), reach = scale * (uint64_t)(term->high - term->low);
    bool fits_in_row = reach + result.slack + scale < coarsest;
    *(fits_in_row ? &result.slack : &span) += reach;
    if (!fits_in_row) result.pitch = wf_gcd(result.pitch, scale);
  }
  if (result.pitch) result.rows = span / result.pitch + 1;
  return result;
}

uint64_t wf_lowest_address(const wf_machine *m, const wf_spread *spread, uint64_t address, uint32_t thread) {
  if (spread->home) {
    uint64_t start = wf_get(m, spread->home, thread) + spread->lead;
    int64_t pitch = (int64_t)spread->pitch;
    return start + (uint64_t)(((int64_t)(address - start) % pitch + pitch) % pitch);
  }
  WF_EACH (term, spread->terms) {
    uint64_t value = wf_get(m, term->value, thread);
    address -=
        (uint64_t)term->scale * (term->is_signed ? (uint64_t)wf_signed(value, term->value->bits) : value);
  }
  return address + (uint64_t)spread->low;
}

// In `buffers[warp][begin + middle]`, the sum stays in the warp's row as each term does.
static void keep_in_row(const wf_machine *m, const wf_address_form *form, const wf_op *pointer,
                        wf_threads threads, wf_spread *spread) {
  if (!form->row || spread->is_stated || spread->slack || form->row_bytes < 2 * spread->pitch) return;
  int64_t least = INT32_MAX, most = INT32_MIN, size = (int64_t)form->row_bytes,
          pitch = (int64_t)spread->pitch;
  WF_EACH_THREAD (thread, threads) {
    uint64_t lowest = wf_lowest_address(m, spread, wf_get(m, pointer, thread), thread);
    int64_t lead = wf_signed(lowest - wf_get(m, form->row, thread), 32);
    least = WF_MIN(least, lead);
    most = WF_MAX(most, lead);
  }
  bool fits = least >= 0 && most < size && spread->rows <= (uint64_t)((size - most + pitch - 1) / pitch);
  if (fits || least >= size) return;
  spread->home = form->row;
  spread->lead = (uint64_t)(WF_MAX(least, 0) / pitch * pitch);
  spread->rows = WF_MAX((form->row_bytes - spread->lead) / spread->pitch, 1);
}

wf_spread wf_spread_of(wf_machine *m, const wf_address_form *form, const wf_op *pointer, wf_threads threads,
                       wf_trust trust) {
  wf_spread spread = add_terms(m, form, threads.at[0], trust);
  if (spread.rows) keep_in_row(m, form, pointer, threads, &spread);
  return spread;
}

bool wf_has_wild_subscript(const wf_machine *m, const wf_address_form *form, const wf_spread *spread,
                           wf_threads threads) {
  WF_EACH (term, form->loaded) {
    if (!term->length || (spread->rows && wf_raw(m, term->value))) continue;
    WF_EACH_THREAD (thread, threads)
      if (wf_get(m, term->value, thread) >= term->length) return true;
  }
  return false;
}
