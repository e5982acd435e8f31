// The values of host code, as hash-consed expressions over unknowns. Equal terms are one object, and so
// surely one value:
//
//   dim3 block(wide ? 256 : n);    PATCH(PATCH(…), 0, CHOICE(wide, 256, n)), whose PART at 0 is the CHOICE
#ifndef WF_IMPORT_HOST_TERMS_H
#define WF_IMPORT_HOST_TERMS_H

#include "ir/opcode.h"
#include "support/map.h"
#include "support/vec.h"

typedef enum wf_term_kind {
  WF_TERM_CONSTANT,  // `number`
  WF_TERM_SYMBOL,    // anything; `number` tells it from the others
  WF_TERM_ADDRESS,   // of byte `number` of the variable `target`
  WF_TERM_FUNCTION,  // `target`
  WF_TERM_OPERATION, // `opcode` on integers of `number` bytes
  WF_TERM_CHOICE,    // args[0] ? args[1] : args[2]; conditions are 0 or 1
  WF_TERM_PART,      // the bytes of args[0] from `number` on
  WF_TERM_PATCH,     // args[0], with args[1] in place of its bytes from `number` on
} wf_term_kind;

typedef struct wf_term {
  wf_term_kind kind;
  wf_opcode opcode;
  uint64_t bytes, number;
  const void *target;
  struct wf_term *args[3];
  unsigned depth;
  bool has_reference; // an address or a function is somewhere in it
  // What the algorithms below remember, each for as long as its stamp is the current one.
  struct wf_term *assumed, *simplified;
  uint32_t assumed_stamp, simplified_stamp, visit_stamp;
} wf_term;

typedef struct wf_terms {
  wf_arena *arena;
  wf_map known, parts;
  uint64_t symbols, steps, step_limit;
  uint32_t assumed_stamp, simplified_stamp, visit_stamp;
  WF_VEC(wf_term *) lost; // references that went into something unknown, for the caller to deal with
} wf_terms;

enum { WF_ADDRESS_BYTES = 8 };

static inline bool wf_is_literal(const wf_term *term) { return term->kind == WF_TERM_CONSTANT; }
// Counts a step. Past the limit, results are unknown and `lost` may lack some.
static inline bool wf_is_out_of_steps(wf_terms *terms) { return ++terms->steps > terms->step_limit; }

wf_term *wf_constant_term(wf_terms *terms, uint64_t value, uint64_t bytes);
wf_term *wf_unknown_term(wf_terms *terms, uint64_t bytes);
wf_term *wf_reference_term(wf_terms *terms, wf_term_kind kind, const void *target, uint64_t offset);
// `b` is null for a conversion.
wf_term *wf_operation_term(wf_terms *terms, wf_opcode code, uint64_t from, uint64_t bytes, wf_term *a,
                           wf_term *b);
wf_term *wf_choice_term(wf_terms *terms, wf_term *condition, wf_term *yes, wf_term *no);
wf_term *wf_part_term(wf_terms *terms, wf_term *whole, uint64_t offset, uint64_t bytes);
wf_term *wf_patch_term(wf_terms *terms, wf_term *whole, uint64_t offset, wf_term *value);
wf_term *wf_offset_term(wf_terms *terms, wf_term *address, uint64_t offset);
void wf_lose_term(wf_terms *terms, wf_term *term);

void wf_forget_assumptions(wf_terms *terms);
// Returns false if earlier assumptions rule it out.
bool wf_assume(wf_terms *terms, wf_term *condition, bool truth);
// The term under the assumptions.
wf_term *wf_simplify_term(wf_terms *terms, wf_term *term);
// A condition that the term's value turns on, or null.
wf_term *wf_open_condition(wf_terms *terms, wf_term *term);

#endif
