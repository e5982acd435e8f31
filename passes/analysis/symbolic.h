// A program's integers and addresses as exact formulas. What cannot be expressed in thread ids, launch
// parameters and loop iterations becomes a symbol of its own.
#ifndef WF_ANALYSIS_SYMBOLIC_H
#define WF_ANALYSIS_SYMBOLIC_H

#include "analysis/formula.h"
#include "analysis/induction.h"
#include "analysis/joins.h"
#include "analysis/points_to.h"

// Each kind of symbol is also a bit of wf_formula.marks.
typedef enum wf_symbol_kind {
  WF_SYMBOL_THREAD = 1 << 0,    // threadIdx
  WF_SYMBOL_BLOCK = 1 << 1,     // blockIdx
  WF_SYMBOL_ITERATION = 1 << 2, // counts from zero, in a loop whose trips are known
  WF_SYMBOL_CARRIED = 1 << 3,   // goes round a loop, and is known only in the first iteration
  WF_SYMBOL_SETTLED = 1 << 4,   // unknown, but computed outside all loops
  WF_SYMBOL_VARYING = 1 << 5,   // unknown
  WF_SYMBOL_OBJECT = 1 << 6,    // the address of an object, other than:
  WF_SYMBOL_DYNAMIC = 1 << 7,   // the 32-bit address of dynamic shared memory
} wf_symbol_kind;

typedef struct wf_symbol_meaning {
  wf_symbol_kind kind;
  unsigned dimension;
  const wf_loop *loop;
  const wf_formula *initial; // of a carried value
  const wf_object *object;
} wf_symbol_meaning;

typedef struct wf_symbolic {
  wf_formulas set;
  const wf_program *program;
  const wf_facts *facts;
  wf_joins joins;
  const wf_formula *thread[3], *extent[3], *block[3];
  WF_VEC(wf_symbol_meaning) meanings;
  wf_map values, objects, trips, guards;
  unsigned depth;
} wf_symbolic;

wf_symbolic *wf_symbolic_open(wf_arena *arena, const wf_facts *facts);
const wf_formula *wf_new_symbol(wf_symbolic *s, wf_symbol_meaning meaning, int64_t low, int64_t high);

// A value as block `user` sees it. Never null. A one-bit value is zero or one, and a 64-bit one is signed,
// whatever is asked for.
const wf_formula *wf_value_of(wf_symbolic *s, const wf_op *value, const wf_block *user, bool is_signed);
const wf_formula *wf_base_of(wf_symbolic *s, const wf_object *object);
// How many consecutive bytes each thread of an access touches from its address. Null if it is not that
// simple.
const wf_formula *wf_contiguous_bytes(wf_symbolic *s, const wf_op *access);
// The low bits of a formula, as a number of that width.
const wf_formula *wf_cut(wf_symbolic *s, const wf_formula *formula, unsigned bits, bool is_signed);
// The thread's position, counting through the first `axes` axes, and how many such positions there are.
const wf_formula *wf_thread_rank(wf_symbolic *s, unsigned axes);
const wf_formula *wf_thread_count(wf_symbolic *s, unsigned axes);

static inline const wf_block *wf_dominator_of(const wf_symbolic *s, const wf_block *block) {
  return wf_flow_of(&s->facts->flow, block)->dominator;
}

// Whether a thread gets the same value each time.
static inline bool wf_is_steady(const wf_formula *formula) {
  return !(formula->marks & (WF_SYMBOL_ITERATION | WF_SYMBOL_CARRIED | WF_SYMBOL_VARYING));
}

static inline wf_symbol_meaning wf_meaning_of(const wf_symbolic *s, const wf_formula *symbol) {
  return s->meanings.at[symbol->step.value];
}

#endif
