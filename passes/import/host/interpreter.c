// Symbolic execution with merged states. Both arms of a branch run, and a variable that they leave different
// becomes a choice between the two. A loop runs once, after whatever it changes has been made unknown. A
// variable whose address reaches code that is not followed is unknown from then on.
//
//   dim3 block(32);
//   if (tall) block.y = 8;        (32, tall ? 8 : 1, 1)
//   start(block);                 `start` runs here, with that value
#include "import/host/interpreter.h"

#include "support/math.h"

#include <assert.h>

enum {
  MAX_STEPS = 500000, // for one function and its callees
  MAX_FILE_STEPS = 5000000,
  MAX_CALL_DEPTH = 24,
  MAX_NESTING = 600,
  MAX_SMALL_NODES = 100, // a callee that leads to no kernel is followed only if it is as small as std::min
  MAX_SMALL_DEPTH = 4,
};

typedef struct frame {
  const struct frame *caller;
  const wf_host_function *function;
  wf_host_variable *variables;
  unsigned depth, small_depth;
  bool is_doubtful, is_opaque;
  wf_source_position position; // of the nearest call outside the system's headers
  wf_host_state broken, continued, returned;
  wf_term *result;
} frame;

typedef struct interpreter {
  wf_host_survey *survey;
  wf_host_memory memory;
  wf_terms *terms;
  wf_host_state *state;
  frame *frame;
  unsigned nesting;
} interpreter;

static wf_term *evaluate(interpreter *self, const wf_host_node *node);

static wf_term *nothing(const interpreter *self) { return wf_constant_term(self->terms, 0, 0); }

static wf_term **evaluate_children(interpreter *self, const wf_host_node *node) {
  wf_term **values = WF_NEW_ARRAY(self->terms->arena, wf_term *, node->count + 1);
  for (unsigned i = 0; i < node->count; ++i) values[i] = evaluate(self, node->children[i]);
  return values;
}

static wf_term *lose_all(const interpreter *self, wf_term *const *values, unsigned count, uint64_t bytes) {
  for (unsigned i = 0; i < count; ++i) wf_lose_term(self->terms, values[i]);
  return wf_unknown_term(self->terms, bytes);
}

static wf_term *run_choice(interpreter *self, const wf_host_node *node) {
  wf_term *condition = evaluate(self, node->children[0]);
  if (wf_is_literal(condition)) return evaluate(self, node->children[condition->number ? 1 : 2]);
  wf_host_state other = wf_copy_state(self->terms, self->state);
  wf_restrict_state(self->terms, self->state, condition, true);
  wf_term *yes = evaluate(self, node->children[1]);
  wf_host_state after_yes = *self->state;
  *self->state = other;
  wf_restrict_state(self->terms, self->state, condition, false);
  wf_term *no = evaluate(self, node->children[2]);
  wf_join_states(self->terms, &after_yes, self->state);
  *self->state = after_yes;
  return wf_choice_term(self->terms, condition, yes, no);
}

// Leaves the state at the loop's back edge, and that of its exits in `broken`.
static void run_round(interpreter *self, const wf_host_node *loop, const wf_host_state *head) {
  *self->state = wf_copy_state(self->terms, head);
  self->frame->broken = self->frame->continued = (wf_host_state){0};
  evaluate(self, loop->children[0]);
  wf_join_states(self->terms, self->state, &self->frame->continued);
  evaluate(self, loop->children[1]);
}

// Contents that are unknown but for those of the `stores` whose bytes are the same before and after.
static wf_term *keep_unchanged(wf_terms *terms, wf_term *before, wf_term *after, const wf_term *stores,
                               bool *has_dropped) {
  if (stores->kind != WF_TERM_PATCH) return wf_unknown_contents(terms);
  wf_term *kept = keep_unchanged(terms, before, after, stores->args[0], has_dropped);
  uint64_t offset = stores->number, bytes = stores->args[1]->bytes;
  wf_term *value = wf_part_term(terms, before, offset, bytes);
  if (value == wf_part_term(terms, after, offset, bytes)) return wf_patch_term(terms, kept, offset, value);
  *has_dropped = true;
  return kept;
}

// Returns whether it found anything more that the round changed.
static bool forget_changes(interpreter *self, wf_host_state *head, bool *is_forgotten) {
  bool found = false;
  for (uint32_t i = 0; self->state->is_reached && i < head->contents.count; ++i) {
    wf_term **before = &head->contents.at[i], *after = self->state->contents.at[i];
    if (!*before || *before == after) continue;
    wf_lose_term(self->terms, *before);
    wf_lose_term(self->terms, after);
    bool has_dropped = false;
    wf_term *kept = keep_unchanged(self->terms, *before, after, *before, &has_dropped);
    if (is_forgotten[i] && !has_dropped) continue;
    *before = kept;
    found = is_forgotten[i] = true;
  }
  wf_settle_escapes(&self->memory);
  return found;
}

static unsigned count_escapes(const interpreter *self, const wf_host_state *head) {
  unsigned count = 0;
  for (uint32_t i = 0; i < head->contents.count; ++i) count += self->memory.variables.at[i]->has_escaped;
  return count;
}

// A round that changes nothing new stands for every round. What the others found is thrown away.
static void run_loop(interpreter *self, const wf_host_node *loop) {
  frame outer = *self->frame;
  wf_host_state head = *self->state;
  bool *is_forgotten = WF_NEW_ARRAY(self->terms->arena, bool, head.contents.count + 1);
  uint32_t sightings = self->survey->sightings.list.count;
  for (bool is_stable = false; !is_stable && !wf_is_out_of_steps(self->terms);) {
    unsigned escapes = count_escapes(self, &head);
    self->survey->sightings.list.count = sightings;
    self->frame->returned = wf_copy_state(self->terms, &outer.returned);
    self->frame->result = outer.result;
    run_round(self, loop, &head);
    is_stable = !forget_changes(self, &head, is_forgotten) &&
                (!self->state->is_reached || escapes == count_escapes(self, &head));
  }
  *self->state = self->frame->broken;
  self->frame->broken = outer.broken;
  self->frame->continued = outer.continued;
}

static wf_term *matches(const interpreter *self, wf_term *value, const wf_host_node *label) {
  return wf_operation_term(self->terms, WF_OP_EQ, label->bytes, 1, value,
                           wf_constant_term(self->terms, label->number, label->bytes));
}

static void run_switch(interpreter *self, const wf_host_node *node) {
  wf_term *value = evaluate(self, node->children[0]);
  wf_host_state entry = *self->state, unmatched = wf_copy_state(self->terms, &entry),
                outer = self->frame->broken;
  *self->state = self->frame->broken = (wf_host_state){0};
  for (unsigned i = 1; i < node->count; ++i)
    if (node->children[i]->code == WF_HOST_CASE)
      wf_restrict_state(self->terms, &unmatched, matches(self, value, node->children[i]), false);
  for (unsigned i = 1; i < node->count; ++i) {
    const wf_host_node *child = node->children[i];
    if (child->code == WF_HOST_CASE) {
      wf_host_state matched = wf_copy_state(self->terms, &entry);
      wf_restrict_state(self->terms, &matched, matches(self, value, child), true);
      wf_join_states(self->terms, self->state, &matched);
    } else if (child->code == WF_HOST_DEFAULT) {
      wf_join_states(self->terms, self->state, &unmatched);
    } else {
      evaluate(self, child);
    }
  }
  wf_join_states(self->terms, self->state, &self->frame->broken);
  wf_join_states(self->terms, self->state, &unmatched);
  self->frame->broken = outer;
}

static void run_return(const interpreter *self, wf_term *value) {
  frame *current = self->frame;
  wf_term *was_earlier = wf_join_states(self->terms, &current->returned, self->state);
  current->result = wf_choice_term(self->terms, was_earlier, current->result, value);
}

// `arguments` is null for any.
static wf_term *run_body(interpreter *self, frame callee, const wf_host_body *body,
                         wf_term *const *arguments) {
  wf_arena *arena = self->terms->arena;
  uint32_t base = self->state->contents.count;
  self->survey->is_partial |= body->is_cut_short;
  wf_map_link(self->survey->sightings.arena, &self->survey->reached, callee.function, callee.function);
  callee.is_doubtful |= body->differs_on_host;
  callee.is_opaque = body->is_opaque;
  callee.result = nothing(self);
  callee.variables = WF_NEW_ARRAY(arena, wf_host_variable, body->variable_count + 1);
  self->terms->steps += body->variable_count;
  for (unsigned i = 0; i < body->variable_count; ++i) {
    callee.variables[i].slot = base + i;
    WF_PUSH(arena, self->memory.variables, &callee.variables[i]);
    WF_PUSH(arena, self->state->contents,
            i < body->parameter_count ? wf_unknown_contents(self->terms) : NULL);
    if (arguments && i < body->parameter_count)
      wf_host_store(&self->memory, wf_reference_term(self->terms, WF_TERM_ADDRESS, &callee.variables[i], 0),
                    arguments[i], arguments[i]->bytes);
  }
  frame *caller = self->frame;
  self->frame = &callee;
  evaluate(self, body->root);
  run_return(self, nothing(self));
  self->frame = caller;
  *self->state = callee.returned;
  self->state->contents.count = WF_MIN(self->state->contents.count, base);
  self->memory.variables.count = base;
  for (unsigned i = 0; i < body->variable_count; ++i) callee.variables[i].slot = UINT32_MAX;
  return callee.result;
}

static bool is_running(const frame *from, const wf_host_function *function) {
  for (; from; from = from->caller)
    if (from->function == function) return true;
  return false;
}

// The body of a callee that is to be followed, or null.
static const wf_host_body *body_to_follow(const interpreter *self, const wf_host_node *call,
                                          const wf_host_function *callee) {
  if (callee->is_kernel || self->frame->depth >= MAX_CALL_DEPTH || is_running(self->frame, callee))
    return NULL;
  bool is_small = !callee->leads_to_kernel;
  if (is_small && (call->differs_on_host || self->frame->small_depth >= MAX_SMALL_DEPTH)) return NULL;
  const wf_host_body *body = wf_body_of_host_function(callee);
  if (!body || (!body->is_opaque && body->parameter_count != call->count - 1)) return NULL;
  return is_small && (body->is_opaque || body->is_cut_short || body->node_count > MAX_SMALL_NODES) ? NULL
                                                                                                   : body;
}

static wf_term *run_call(interpreter *self, const wf_host_node *node) {
  const frame *caller = self->frame;
  wf_launch_site site = {evaluate_children(self, node), node->count,
                         node->position.line ? node->position : caller->position,
                         caller->is_doubtful || node->differs_on_host};
  if (!self->state->is_reached) return nothing(self);
  const wf_host_function *callee =
      site.operands[0]->kind == WF_TERM_FUNCTION ? site.operands[0]->target : NULL;
  // The host may name another instance than the one seen here.
  self->survey->is_partial |= node->differs_on_host && callee && callee->leads_to_kernel;
  if (node->code == WF_HOST_LAUNCH) {
    wf_sight_chevrons(&self->memory, &self->survey->sightings, &site);
    return nothing(self);
  }
  if (callee && wf_sight_runtime_call(&self->memory, &self->survey->sightings, &site))
    return wf_unknown_term(self->terms, node->bytes);
  const wf_host_body *body = callee ? body_to_follow(self, node, callee) : NULL;
  if (!body) return lose_all(self, site.operands, site.count, node->bytes);
  if (body->is_opaque) lose_all(self, site.operands + 1, site.count - 1, 0);
  wf_settle_escapes(&self->memory);
  frame next = {caller,
                callee,
                .depth = caller->depth + 1,
                .small_depth = caller->small_depth + !callee->leads_to_kernel,
                .is_doubtful = site.is_doubtful,
                .position = site.position};
  // The statements of an opaque body run in a row, so one that never returns says nothing about the next.
  const wf_host_state before =
      caller->is_opaque ? wf_copy_state(self->terms, self->state) : (wf_host_state){0};
  wf_term *result = run_body(self, next, body, site.operands + 1);
  if (before.is_reached && !self->state->is_reached) *self->state = before;
  if (before.is_reached) self->state->path = before.path;
  return result->bytes == node->bytes ? result : lose_all(self, &result, 1, node->bytes);
}

static wf_term *run_element(interpreter *self, const wf_host_node *node) {
  wf_term *const *values = evaluate_children(self, node);
  const wf_term *index = values[1];
  if (!wf_is_literal(index) || !index->bytes) return lose_all(self, values, node->count, node->bytes);
  return wf_offset_term(self->terms, values[0],
                        (uint64_t)wf_signed(index->number, 8 * (unsigned)index->bytes) * node->number);
}

static wf_term *run_store(interpreter *self, const wf_host_node *node) {
  wf_term *value = node->count > 1 ? evaluate(self, node->children[1]) : NULL;
  wf_term *address = evaluate(self, node->children[0]);
  if (node->code == WF_HOST_MODIFY) {
    wf_lose_term(self->terms, wf_host_load(&self->memory, address, node->bytes));
    value = lose_all(self, &value, 1, node->bytes);
  }
  assert(value);
  wf_host_store(&self->memory, address, value, node->bytes);
  return address;
}

static wf_term *run_operation(interpreter *self, const wf_host_node *node) {
#define OPCODE_OF(name) WF_OP_##name,
  static const wf_opcode OPCODES[] = {WF_HOST_OPERATORS(OPCODE_OF)};
#undef OPCODE_OF
  wf_term *const *values = evaluate_children(self, node);
  return wf_operation_term(self->terms, OPCODES[node->opcode], node->number, node->bytes, values[0],
                           values[1]);
}

static wf_term *dispatch(interpreter *self, const wf_host_node *node) {
  wf_terms *terms = self->terms;
  switch (node->code) {
  case WF_HOST_UNKNOWN: return lose_all(self, evaluate_children(self, node), node->count, node->bytes);
  case WF_HOST_CONSTANT: return wf_constant_term(terms, node->number, node->bytes);
  case WF_HOST_FUNCTION: return wf_reference_term(terms, WF_TERM_FUNCTION, node->function, 0);
  case WF_HOST_VARIABLE:
    return wf_reference_term(terms, WF_TERM_ADDRESS, &self->frame->variables[node->number], 0);
  case WF_HOST_OFFSET: return wf_offset_term(terms, evaluate(self, node->children[0]), node->number);
  case WF_HOST_ELEMENT: return run_element(self, node);
  case WF_HOST_LOAD: return wf_host_load(&self->memory, evaluate(self, node->children[0]), node->bytes);
  case WF_HOST_STORE:
  case WF_HOST_MODIFY: return run_store(self, node);
  case WF_HOST_CONVERT:
  case WF_HOST_BINARY: return run_operation(self, node);
  case WF_HOST_CHOICE: return run_choice(self, node);
  case WF_HOST_CALL:
  case WF_HOST_LAUNCH: return run_call(self, node);
  case WF_HOST_SEQUENCE: return node->count ? evaluate_children(self, node)[node->count - 1] : nothing(self);
  case WF_HOST_LOOP: run_loop(self, node); break;
  case WF_HOST_SWITCH: run_switch(self, node); break;
  case WF_HOST_BREAK: wf_join_states(terms, &self->frame->broken, self->state); break;
  case WF_HOST_CONTINUE: wf_join_states(terms, &self->frame->continued, self->state); break;
  case WF_HOST_RETURN: run_return(self, evaluate(self, node->children[0])); break;
  case WF_HOST_STOP: self->state->is_reached = false; break;
  case WF_HOST_CASE:
  case WF_HOST_DEFAULT: assert(!"a label outside its switch");
  }
  return nothing(self);
}

static wf_term *evaluate(interpreter *self, const wf_host_node *node) {
  if (self->nesting >= MAX_NESTING) self->terms->step_limit = 0;
  if (!self->state->is_reached || wf_is_out_of_steps(self->terms))
    return wf_unknown_term(self->terms, node->bytes);
  ++self->nesting;
  wf_term *value = dispatch(self, node);
  --self->nesting;
  wf_settle_escapes(&self->memory);
  return value;
}

void wf_follow_host_function(wf_host_survey *survey, const wf_host_function *function, bool is_doubtful) {
  const wf_host_body *body = wf_body_of_host_function(function);
  if (!body) return;
  wf_arena arena = {0};
  interpreter self = {.survey = survey, .memory = {.state = {.is_reached = true}}};
  self.terms = &self.memory.terms;
  self.state = &self.memory.state;
  *self.terms = (wf_terms){.arena = &arena, .step_limit = survey->steps < MAX_FILE_STEPS ? MAX_STEPS : 0};
  uint32_t sightings = survey->sightings.list.count;
  wf_lose_term(self.terms,
               run_body(&self, (frame){.function = function, .is_doubtful = is_doubtful}, body, NULL));
  wf_settle_escapes(&self.memory);
  WF_EACH (escaped, self.memory.escaped)
    wf_map_link(survey->sightings.arena, &survey->escaped, *escaped, *escaped);
  if (wf_is_out_of_steps(self.terms)) {
    survey->sightings.list.count = sightings;
    survey->is_partial = true;
  }
  survey->steps += self.terms->steps;
  wf_arena_free(&arena);
}
