// Loads, stores, atomics, fences and address conversion.
#include "ops/ops.h"
#include "ptx/lookahead.h"

#include <string.h>

enum { WIDEST_ACCESS = 32 };

static bool releases(const ex_thread *t) { return ex_has(t, EX_RELEASE) || ex_has(t, EX_ACQ_REL); }
static bool acquires(const ex_thread *t) { return ex_has(t, EX_ACQUIRE) || ex_has(t, EX_ACQ_REL); }
static bool has_semantics(const ex_thread *t) { return releases(t) || acquires(t) || ex_has(t, EX_RELAXED); }
static size_t element_size(const ex_thread *t) { return t->now->form->type.bits / 8U; }

static ex_span accessed(ex_thread *t, uint32_t position) {
  const size_t size = element_size(t) * t->now->form->repeat;
  if (!size || size > WIDEST_ACCESS) ex_stop(t, EX_UNSUPPORTED, "an access of this size is not modelled");
  return ex_addressed(t, position, (uint32_t)size);
}

static ex_access access_of(const ex_thread *t, bool strong) {
  return (ex_access){
      .strong = strong, .scope = (uint8_t)t->now->form->scope, .noncoherent = ex_has(t, EX_NC)};
}

static void read_flag(ex_thread *t, ex_span span) {
  if (!span.region) return;
  t->yields = true;
  const ex_flag *flag = ex_cell_at(t->machine, span.region, span.offset)->flag;
  if (!flag) return;
  const ex_scope distance = ex_distance(flag->block, t->block);
  if (t->now->form->scope < distance) return;
  if (acquires(t))
    ex_acquire(t, &flag->news[distance]);
  else
    ex_observe(t, &flag->news[distance], distance);
}

// A read-modify-write carries on what earlier stores released as far as its own block.
static void write_flag(ex_thread *t, ex_span span, bool carries_on) {
  if (!span.region) return;
  ex_flag **slot = &ex_cell_at(t->machine, span.region, span.offset)->flag;
  // With no fence before it, a relaxed store can hand over only tensor memory.
  const bool has_news =
      releases(t) || t->released[EX_SCOPE_BLOCK].views[EX_ORDERED] || t->block->tensor.region;
  if (!*slot && !has_news) return;
  if (!*slot) *slot = EX_TAKE(&t->machine->pool, ex_flag, 1);
  ex_flag *flag = *slot;
  const unsigned kept = carries_on && flag->block ? ex_distance(flag->block, t->block) : EX_SCOPE_COUNT;
  for (unsigned scope = 0; scope < kept; ++scope) {
    ex_forget(t->machine, &flag->news[scope]);
    if (kept < EX_SCOPE_COUNT) ex_learn(t->machine, &flag->news[scope], &flag->news[kept]);
  }
  flag->block = t->block;
  for (unsigned scope = 0; has_news && scope <= t->now->form->scope; ++scope) {
    if (releases(t))
      ex_release(t, &flag->news[scope]);
    else
      ex_signal(t, &flag->news[scope], (ex_scope)scope);
  }
}

// Unoptimised code does little but move scalars to and from its stack, where nothing can race.
static bool is_scalar_on_stack(const ex_thread *t, ex_span span) {
  return !span.region && t->now->form->repeat == 1 && (span.size == 4 || span.size == 8);
}

static uint64_t read_scalar(ex_span span) {
  uint32_t halves[2] = {0};
  memcpy(&halves[0], span.bytes, 4);
  if (span.size == 8) memcpy(&halves[1], span.bytes + 4, 4);
  return halves[0] | (uint64_t)halves[1] << 32;
}

static void run_ld(ex_thread *t) {
  const ex_span span = accessed(t, 1);
  if (is_scalar_on_stack(t, span)) {
    const uint64_t value = ex_extend(read_scalar(span), t->now->form->type);
    ex_assign(t, ex_member(ex_operand_at(t->now, 0), 0), value);
    return;
  }
  // Volatile data that counts on warps running in lockstep is a race. A volatile flag is not.
  const bool strong = has_semantics(t) || (ex_has(t, EX_VOLATILE) && ex_decides_branch(t->now));
  uint8_t data[WIDEST_ACCESS];
  ex_load(t, span, access_of(t, strong), data);
  if (strong) read_flag(t, span);
  for (uint32_t i = 0; i < t->now->form->repeat; ++i) {
    uint64_t value = 0;
    memcpy(&value, data + (i * element_size(t)), element_size(t));
    ex_assign(t, ex_member(ex_operand_at(t->now, 0), i), ex_extend(value, t->now->form->type));
  }
}

static ex_span store_operand(ex_thread *t, ex_access how) {
  const ex_span span = accessed(t, 0);
  uint8_t data[WIDEST_ACCESS];
  for (uint32_t i = 0; i < t->now->form->repeat; ++i) {
    const uint64_t value = ex_value(t, ex_member(ex_operand_at(t->now, 1), i));
    memcpy(data + (i * element_size(t)), &value, element_size(t));
  }
  ex_store(t, span, how, data);
  return span;
}

static void run_st(ex_thread *t) {
  const bool is_plain_signal = t->has_just_fenced && t->machine->launch->plain_signals;
  const bool strong = has_semantics(t) || ex_has(t, EX_VOLATILE) || is_plain_signal;
  const ex_span span = store_operand(t, access_of(t, strong));
  if (span.region) t->has_just_fenced = false;
  if (strong) write_flag(t, span, false);
}

static void run_st_async(ex_thread *t) {
  if (t->block->cluster->size == 1) ex_stop(t, EX_DSMEM, "is undefined in a cluster of one block");
  ex_task *task = ex_new_task(t->machine, EX_TASK_PLAIN);
  const ex_span span = store_operand(t, (ex_access){.task = task});
  ex_complete_on_mbarrier(t, ex_raw(t, 2), task, span.size, 0);
}

// `position` is that of the address. Only an instruction that returns the old value can acquire.
static uint64_t update(ex_thread *t, uint32_t position) {
  if (t->now->form->repeat > 1) ex_stop(t, EX_UNSUPPORTED, "vector atomics are not modelled");
  const ex_span span = accessed(t, position);
  uint64_t old = 0;
  memcpy(&old, span.bytes, span.size);
  old = ex_extend(old, t->now->form->type);
  if (position) read_flag(t, span);
  const uint64_t operand = ex_typed(t, position + 1);
  if (ex_has(t, EX_CAS) && old != operand) {
    uint64_t unused;
    ex_load(t, span, access_of(t, true), &unused);
    return old;
  }
  const uint64_t value = ex_has(t, EX_CAS) ? ex_raw(t, position + 2) : ex_combine(t->now->form, old, operand);
  ex_store(t, span, access_of(t, true), &value);
  write_flag(t, span, true);
  return old;
}

static void run_atom(ex_thread *t) { ex_set(t, update(t, 1)); }
static void run_red(ex_thread *t) { update(t, 0); }

static void run_fence(ex_thread *t) {
  ++t->tallies[EX_FENCES];
  t->has_just_fenced = true;
  ex_fence(t, t->now->form->scope, !ex_has(t, EX_RELEASE), !ex_has(t, EX_ACQUIRE));
}

static void run_proxy_fence(ex_thread *t) {
  const ex_space space = t->now->form->space;
  ++t->tallies[EX_FENCES];
  if (space != EX_GLOBAL) ex_proxy_fence(t, EX_PROXIED_SHARED);
  if (space == EX_GLOBAL || space == EX_GENERIC) ex_proxy_fence(t, EX_PROXIED_GLOBAL);
}

static void run_cvta(ex_thread *t) {
  const ex_space space = t->now->form->space;
  const uint64_t window = space == EX_LOCAL ? EX_LOCAL_WINDOW : EX_SHARED_WINDOW;
  if (space == EX_GLOBAL)
    ex_set(t, ex_raw(t, 1));
  else
    ex_set(t, ex_u32(t, 1) + (ex_has(t, EX_TO) ? 0 : window));
}

static void run_isspacep(ex_thread *t) {
  ex_space space = ex_space_of(ex_raw(t, 1));
  const bool is_own = space == EX_SHARED_CLUSTER && ex_u32(t, 1) >> EX_RANK_SHIFT == t->block->rank;
  if (is_own && t->now->form->space == EX_SHARED) space = EX_SHARED;
  ex_set(t, space == t->now->form->space);
}

static void run_mapa(ex_thread *t) { ex_set(t, ex_in_block(ex_raw(t, 1), ex_u32(t, 2))); }
static void run_getctarank(ex_thread *t) { ex_set(t, ex_u32(t, 1) >> EX_RANK_SHIFT); }

const ex_opcode EX_MEMORY_OPS[] = {
    {"ld", run_ld, NULL},
    {"ldu", run_ld, NULL},
    {"st", run_st, NULL},
    {"st.async", run_st_async, NULL},
    {"atom", run_atom, NULL},
    {"red", run_red, NULL},
    {"fence", run_fence, NULL},
    {"membar", run_fence, NULL},
    {"fence.proxy.async", run_proxy_fence, NULL},
    {"cvta", run_cvta, NULL},
    {"isspacep", run_isspacep, NULL},
    {"mapa", run_mapa, NULL},
    {"getctarank", run_getctarank, NULL},
    {0},
};
