#include "dynamic/formula_output.h"

#include <inttypes.h>

enum { MAX_PRINTED_NODES = 200 };

const int64_t *wf_formula_values(wf_valuation *valuation, const wf_formula *formula) {
  int64_t *values = wf_map_find(&valuation->known, formula);
  if (values) return values;
  values = WF_NEW_ARRAY(valuation->arena, int64_t, valuation->count);
  if (formula->a) {
    const int64_t *a = wf_formula_values(valuation, formula->a),
                  *b = wf_formula_values(valuation, formula->b);
    for (uint32_t i = 0; i < valuation->count; ++i)
      values[i] = warpfence_detail_apply(formula->step.operation, a[i], b[i]);
  } else {
    for (uint32_t i = 0; i < valuation->count; ++i)
      values[i] = wf_is_number(formula) ? formula->low : valuation->leaf(formula, i);
  }
  wf_map_link(valuation->arena, &valuation->known, formula, values);
  return values;
}

static uint16_t add_step(wf_arena *arena, wf_map *numbers, wf_need_steps *steps, const wf_formula *formula) {
  uint64_t number = wf_map_get(numbers, formula->id);
  if (number) return (uint16_t)(number - 1);
  warpfence_need_step step = formula->step;
  if (formula->a) {
    step.a = add_step(arena, numbers, steps, formula->a);
    step.b = add_step(arena, numbers, steps, formula->b);
  }
  WF_PUSH(arena, *steps, step);
  *wf_map_slot(arena, numbers, formula->id) = steps->count;
  return (uint16_t)(steps->count - 1);
}

wf_need_steps wf_formula_steps(wf_arena *arena, const wf_formula *formula) {
  wf_need_steps steps = {0};
  add_step(arena, &(wf_map){0}, &steps, formula);
  return steps;
}

typedef enum binding { LOOSE, SUM, PRODUCT, TIGHT } binding;

typedef struct printer {
  wf_arena *arena;
  unsigned nodes;
} printer;

static const char *const SPELLINGS[WARPFENCE_NEED_OPERATION_COUNT] = {
    [WARPFENCE_NEED_DIVIDE] = "/",       [WARPFENCE_NEED_REMAINDER] = "%", [WARPFENCE_NEED_SHIFT_LEFT] = "<<",
    [WARPFENCE_NEED_SHIFT_RIGHT] = ">>", [WARPFENCE_NEED_AND] = "&",       [WARPFENCE_NEED_OR] = "|",
    [WARPFENCE_NEED_XOR] = "^",          [WARPFENCE_NEED_LESS] = "<",      [WARPFENCE_NEED_EQUAL] = "==",
    [WARPFENCE_NEED_MIN] = "min",        [WARPFENCE_NEED_MAX] = "max",     [WARPFENCE_NEED_SIGNED] = "int",
    [WARPFENCE_NEED_UNSIGNED] = "uint",
};

static const char *leaf_text(wf_arena *arena, const warpfence_need_step *leaf) {
  switch (leaf->operation) {
  case WARPFENCE_NEED_CONSTANT: return wf_format(arena, "%" PRId64, leaf->value);
  case WARPFENCE_NEED_BLOCK: return wf_format(arena, "blockDim.%c", "xyz"[leaf->value]);
  case WARPFENCE_NEED_GRID: return wf_format(arena, "gridDim.%c", "xyz"[leaf->value]);
  case WARPFENCE_NEED_STATIC: return "staticBytes";
  default: return wf_format(arena, leaf->value ? "arg%u@%" PRId64 : "arg%u", leaf->a, leaf->value);
  }
}

static const char *text_of(printer *p, const wf_formula *formula, binding context);

static const char *sum_text(printer *p, const wf_formula *sum) {
  const char *left = text_of(p, sum->a, SUM), *right = text_of(p, sum->b, SUM);
  if (*left == '-' && *right != '-') return wf_format(p->arena, "%s - %s", right, left + 1);
  return wf_format(p->arena, "%s %c %s", left, *right == '-' ? '-' : '+', right + (*right == '-'));
}

static const char *product_text(printer *p, const wf_formula *product) {
  const char *a = text_of(p, product->a, PRODUCT), *b = text_of(p, product->b, PRODUCT);
  if (wf_equals(product->b, -1)) return wf_format(p->arena, "-%s", a);
  return wf_is_number(product->b) ? wf_format(p->arena, "%s*%s", b, a) : wf_format(p->arena, "%s*%s", a, b);
}

static const char *text_of(printer *p, const wf_formula *formula, binding context) {
  if (!formula->a) return leaf_text(p->arena, &formula->step);
  if (++p->nodes > MAX_PRINTED_NODES) return "...";
  const char *spelling = SPELLINGS[formula->step.operation], *text = NULL;
  binding own = LOOSE;
  switch (formula->step.operation) {
  case WARPFENCE_NEED_ADD:
    text = sum_text(p, formula);
    own = SUM;
    break;
  case WARPFENCE_NEED_MULTIPLY:
    text = product_text(p, formula);
    own = PRODUCT;
    break;
  case WARPFENCE_NEED_SIGNED:
  case WARPFENCE_NEED_UNSIGNED:
    return wf_format(p->arena, "%s%" PRId64 "(%s)", spelling, formula->b->low, text_of(p, formula->a, LOOSE));
  case WARPFENCE_NEED_MIN:
  case WARPFENCE_NEED_MAX:
    text = text_of(p, formula->a, LOOSE);
    return wf_format(p->arena, "%s(%s, %s)", spelling, text, text_of(p, formula->b, LOOSE));
  default:
    text = text_of(p, formula->a, TIGHT);
    text = wf_format(p->arena, "%s %s %s", text, spelling, text_of(p, formula->b, TIGHT));
  }
  return own < context ? wf_format(p->arena, "(%s)", text) : text;
}

const char *wf_formula_text(wf_arena *arena, const wf_formula *formula) {
  return text_of(&(printer){arena, 0}, formula, LOOSE);
}
