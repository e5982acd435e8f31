#include "import/host/terms.h"

#include "ir/compute.h"

enum { MAX_DEPTH = 200 };

static bool is_same(const wf_term *a, const wf_term *b) {
  bool same_head = a->kind == b->kind && a->opcode == b->opcode && a->target == b->target;
  return same_head && a->bytes == b->bytes && a->number == b->number &&
         memcmp((const void *)a->args, (const void *)b->args, sizeof a->args) == 0;
}

static uint64_t fold(uint64_t key, uint64_t value) {
  return (key ^ key >> 32) * 0x9E3779B97F4A7C15ULL + value;
}

static wf_term *intern(wf_terms *terms, wf_term term) {
  ++terms->steps;
  uint64_t key = fold(fold(fold((uint64_t)term.kind << 16 | term.opcode, term.bytes), term.number),
                      (uintptr_t)term.target);
  term.has_reference = term.target != NULL;
  for (unsigned i = 0; i < WF_COUNT_OF(term.args) && term.args[i]; ++i) {
    key = fold(key, (uintptr_t)term.args[i]);
    term.depth = WF_MAX(term.depth, term.args[i]->depth + 1);
    term.has_reference |= term.args[i]->has_reference;
  }
  uint64_t *slot = wf_map_slot(terms->arena, &terms->known, wf_mix(key) >> 1);
  if (!*slot || !is_same((wf_term *)(uintptr_t)*slot, &term))
    *slot = (uintptr_t)wf_copy(terms->arena, &term, sizeof term);
  wf_term *result = (wf_term *)(uintptr_t)*slot;
  if (term.depth <= MAX_DEPTH) return result;
  wf_lose_term(terms, result);
  return wf_unknown_term(terms, term.bytes);
}

static unsigned bits_in(uint64_t bytes) { return 8 * (unsigned)WF_MIN(bytes, sizeof(uint64_t)); }

void wf_lose_term(wf_terms *terms, wf_term *term) {
  if (term && term->has_reference) WF_PUSH(terms->arena, terms->lost, term);
}

wf_term *wf_constant_term(wf_terms *terms, uint64_t value, uint64_t bytes) {
  return intern(terms,
                (wf_term){WF_TERM_CONSTANT, .bytes = bytes, .number = value & wf_low_mask(bits_in(bytes))});
}

wf_term *wf_unknown_term(wf_terms *terms, uint64_t bytes) {
  wf_term symbol = {WF_TERM_SYMBOL, .bytes = bytes, .number = ++terms->symbols};
  return wf_copy(terms->arena, &symbol, sizeof symbol);
}

wf_term *wf_reference_term(wf_terms *terms, wf_term_kind kind, const void *target, uint64_t offset) {
  return intern(terms, (wf_term){kind, .bytes = WF_ADDRESS_BYTES, .number = offset, .target = target});
}

wf_term *wf_operation_term(wf_terms *terms, wf_opcode code, uint64_t from, uint64_t bytes, wf_term *a,
                           wf_term *b) {
  if (!b && from == bytes) return a;
  if (wf_is_literal(a) && (!b || wf_is_literal(b)))
    return wf_constant_term(
        terms, wf_compute(code, bits_in(bytes), bits_in(from), a->number, b ? b->number : 0, 0), bytes);
  if (!a->has_reference && !(b && b->has_reference))
    return intern(terms, (wf_term){WF_TERM_OPERATION, code, bytes, from, .args = {a, b}});
  wf_lose_term(terms, a);
  wf_lose_term(terms, b);
  return wf_unknown_term(terms, bytes);
}

wf_term *wf_choice_term(wf_terms *terms, wf_term *condition, wf_term *yes, wf_term *no) {
  if (wf_is_literal(condition)) return condition->number ? yes : no;
  if (yes == no) return yes;
  return intern(
      terms, (wf_term){WF_TERM_CHOICE, .bytes = WF_MAX(yes->bytes, no->bytes), .args = {condition, yes, no}});
}

static wf_term *find_part(wf_terms *terms, wf_term *whole, uint64_t offset, uint64_t bytes) {
  switch (whole->kind) {
  case WF_TERM_CONSTANT:
    if (offset + bytes > whole->bytes) break;
    return wf_constant_term(terms, offset < sizeof(uint64_t) ? whole->number >> 8 * offset : 0, bytes);
  case WF_TERM_CHOICE: {
    wf_term *yes = wf_part_term(terms, whole->args[1], offset, bytes);
    return wf_choice_term(terms, whole->args[0], yes, wf_part_term(terms, whole->args[2], offset, bytes));
  }
  case WF_TERM_PART: return wf_part_term(terms, whole->args[0], whole->number + offset, bytes);
  case WF_TERM_PATCH: {
    uint64_t begin = whole->number, end = begin + whole->args[1]->bytes;
    if (offset + bytes <= begin || end <= offset) return wf_part_term(terms, whole->args[0], offset, bytes);
    if (begin <= offset && offset + bytes <= end)
      return wf_part_term(terms, whole->args[1], offset - begin, bytes);
    break;
  }
  default: break;
  }
  return intern(terms, (wf_term){WF_TERM_PART, .bytes = bytes, .number = offset, .args = {whole}});
}

wf_term *wf_part_term(wf_terms *terms, wf_term *whole, uint64_t offset, uint64_t bytes) {
  if (!offset && bytes == whole->bytes) return whole;
  if (wf_is_out_of_steps(terms)) return wf_unknown_term(terms, bytes);
  // Both arms of a choice often hold the same earlier value.
  const wf_term *request =
      intern(terms, (wf_term){WF_TERM_SYMBOL, .bytes = bytes, .number = offset, .target = whole});
  wf_term *part = wf_map_find(&terms->parts, request);
  if (part) return part;
  part = find_part(terms, whole, offset, bytes);
  wf_map_link(terms->arena, &terms->parts, request, part);
  return part;
}

wf_term *wf_patch_term(wf_terms *terms, wf_term *whole, uint64_t offset, wf_term *value) {
  bool replaces_last =
      whole->kind == WF_TERM_PATCH && whole->number == offset && whole->args[1]->bytes == value->bytes;
  if (replaces_last) whole = whole->args[0];
  return intern(terms,
                (wf_term){WF_TERM_PATCH, .bytes = whole->bytes, .number = offset, .args = {whole, value}});
}

wf_term *wf_offset_term(wf_terms *terms, wf_term *address, uint64_t offset) {
  if (address->kind == WF_TERM_ADDRESS)
    return wf_reference_term(terms, WF_TERM_ADDRESS, address->target, address->number + offset);
  if (address->kind == WF_TERM_CHOICE && !wf_is_out_of_steps(terms)) {
    wf_term *yes = wf_offset_term(terms, address->args[1], offset);
    return wf_choice_term(terms, address->args[0], yes, wf_offset_term(terms, address->args[2], offset));
  }
  wf_lose_term(terms, address);
  return wf_unknown_term(terms, WF_ADDRESS_BYTES);
}

void wf_forget_assumptions(wf_terms *terms) {
  ++terms->assumed_stamp;
  ++terms->simplified_stamp;
}

static bool is_other_literal(const wf_term *term, uint64_t value) {
  return wf_is_literal(term) && term->number != value;
}

static bool is_extension(const wf_term *term) {
  return term->kind == WF_TERM_OPERATION && !term->args[1] && term->bytes > term->number;
}

// Records the value, and what follows from it for the term's operands.
static void assume_value(wf_terms *terms, wf_term *term, uint64_t value) {
  if (wf_is_literal(term) || term->assumed_stamp == terms->assumed_stamp) return;
  term->assumed = wf_constant_term(terms, value, term->bytes);
  term->assumed_stamp = terms->assumed_stamp;
  wf_term *const *args = term->args;
  if (term->kind == WF_TERM_CHOICE) {
    bool rules_out_yes = is_other_literal(args[1], value), rules_out_no = is_other_literal(args[2], value);
    if (rules_out_yes == rules_out_no) return;
    assume_value(terms, args[0], rules_out_no);
    assume_value(terms, args[rules_out_no ? 1 : 2], value);
  } else if (is_extension(term)) {
    assume_value(terms, args[0], value & wf_low_mask(bits_in(term->number)));
  } else if (term->kind == WF_TERM_OPERATION && term->opcode == (value ? WF_OP_EQ : WF_OP_NE)) {
    if (wf_is_literal(args[0])) assume_value(terms, args[1], args[0]->number);
    if (wf_is_literal(args[1])) assume_value(terms, args[0], args[1]->number);
  }
}

bool wf_assume(wf_terms *terms, wf_term *condition, bool truth) {
  condition = wf_simplify_term(terms, condition);
  if (wf_is_literal(condition)) return (condition->number != 0) == truth;
  assume_value(terms, condition, truth);
  ++terms->simplified_stamp;
  return true;
}

wf_term *wf_simplify_term(wf_terms *terms, wf_term *term) {
  if (term->assumed_stamp == terms->assumed_stamp) return term->assumed;
  if (term->simplified_stamp == terms->simplified_stamp) return term->simplified;
  wf_term *result = term, *const *args = term->args;
  if (term->kind == WF_TERM_CHOICE) {
    wf_term *condition = wf_simplify_term(terms, args[0]), *yes = wf_simplify_term(terms, args[1]),
            *no = wf_simplify_term(terms, args[2]);
    const bool is_unchanged = condition == args[0] && yes == args[1] && no == args[2];
    terms->steps += is_unchanged;
    if (!is_unchanged) result = wf_choice_term(terms, condition, yes, no);
  } else if (term->kind == WF_TERM_OPERATION) {
    wf_term *a = wf_simplify_term(terms, args[0]), *b = args[1] ? wf_simplify_term(terms, args[1]) : NULL;
    const bool is_unchanged = a == args[0] && b == args[1];
    terms->steps += is_unchanged;
    if (!is_unchanged) result = wf_operation_term(terms, term->opcode, term->number, term->bytes, a, b);
  }
  term->simplified = result->assumed_stamp == terms->assumed_stamp ? result->assumed : result;
  term->simplified_stamp = terms->simplified_stamp;
  return term->simplified;
}

static wf_term *first_choice(const wf_terms *terms, wf_term *term) {
  if (!term || term->visit_stamp == terms->visit_stamp) return NULL;
  term->visit_stamp = terms->visit_stamp;
  if (term->kind == WF_TERM_CHOICE) return term;
  if (term->kind != WF_TERM_OPERATION) return NULL;
  wf_term *found = first_choice(terms, term->args[0]);
  return found ? found : first_choice(terms, term->args[1]);
}

wf_term *wf_open_condition(wf_terms *terms, wf_term *term) {
  ++terms->visit_stamp;
  wf_term *condition = NULL;
  for (wf_term *choice; (choice = first_choice(terms, term));) term = condition = choice->args[0];
  return condition;
}
