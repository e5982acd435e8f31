#include "ptx/form.h"

#include "pool.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct meaning {
  const char *word;
  int value;
} meaning;

#define MODIFIER_MEANING(name, text) {text, EX_##name},
static const meaning MODIFIERS[] = {EX_MODIFIERS(MODIFIER_MEANING){0}};

static const meaning SPACES[] = {{"global", EX_GLOBAL},
                                 {"const", EX_GLOBAL},
                                 {"shared", EX_SHARED},
                                 {"shared::cta", EX_SHARED},
                                 {"shared::cluster", EX_SHARED_CLUSTER},
                                 {"local", EX_LOCAL},
                                 {"param", EX_LOCAL},
                                 {0}};

static const meaning SCOPES[] = {{"cta", EX_SCOPE_BLOCK},  {"cluster", EX_SCOPE_CLUSTER},
                                 {"gpu", EX_SCOPE_DEVICE}, {"gl", EX_SCOPE_DEVICE},
                                 {"sys", EX_SCOPE_DEVICE}, {0}};

static const meaning COMPARISONS[] = {{"eq", EX_EQUAL},
                                      {"ne", EX_LESS | EX_GREATER},
                                      {"lt", EX_LESS},
                                      {"le", EX_LESS | EX_EQUAL},
                                      {"gt", EX_GREATER},
                                      {"ge", EX_GREATER | EX_EQUAL},
                                      {"lo", EX_LESS},
                                      {"ls", EX_LESS | EX_EQUAL},
                                      {"hi", EX_GREATER},
                                      {"hs", EX_GREATER | EX_EQUAL},
                                      {"equ", EX_EQUAL | EX_UNORDERED},
                                      {"neu", ~EX_EQUAL},
                                      {"ltu", EX_LESS | EX_UNORDERED},
                                      {"leu", ~EX_GREATER},
                                      {"gtu", EX_GREATER | EX_UNORDERED},
                                      {"geu", ~EX_LESS},
                                      {"num", ~EX_UNORDERED},
                                      {"nan", EX_UNORDERED},
                                      {0}};

// Defaults and hints. Any word that is in no table makes the instruction unsupported, never misread.
static const char IGNORED[] =
    " sync uni rn ftz approx full r wrap idx weak sc ca cg cs lu cv wb wt noComplete"
    " bulk_group cta_group::1 mbarrier::arrive::one warpx4 ";

static const meaning *look_up(const meaning *table, const char *word) {
  for (; table->word; ++table)
    if (strcmp(table->word, word) == 0) return table;
  return NULL;
}

static bool is_ignored(const char *word) {
  char spaced[64];
  snprintf(spaced, sizeof spaced, " %s ", word);
  return strstr(IGNORED, spaced) || strncmp(word, "L1::", 4) == 0 || strncmp(word, "L2::", 4) == 0 ||
         strncmp(word, "kind::", 6) == 0;
}

ex_type ex_parse_type(const char *word) {
  if (strcmp(word, "pred") == 0) return (ex_type){'p', 1};
  if (!*word || !strchr("busf", *word)) return (ex_type){0};
  char *end;
  const unsigned long bits = strtoul(word + 1, &end, 10);
  if (*end || (bits != 8 && bits != 16 && bits != 32 && bits != 64)) return (ex_type){0};
  return (ex_type){*word, (uint8_t)bits};
}

static bool read_type(ex_form *form, const char *word) {
  const ex_type type = ex_parse_type(word);
  // Halves are only the inputs of a matrix product, whose arithmetic is not modelled.
  if (!type.bits || (type.kind == 'f' && type.bits < 32 && !form->rows)) return false;
  if (!form->type.bits) form->type = type;
  form->source_type = type;
  return true;
}

static bool read_shape(ex_form *form, const char *word) {
  const bool repeats = *word == 'v' || *word == 'x';
  const char *digits = word + (repeats || *word == 'm');
  if (!isdigit((unsigned char)*digits)) return false;
  char *end;
  *(repeats ? &form->repeat : &form->rows) = (uint32_t)strtoul(digits, &end, 10);
  if (repeats) return !*end && form->repeat >= 1 && form->repeat <= 128;
  if (!*end) return false;
  form->span = (uint32_t)strtoul(end + 1, &end, 10);
  form->split = strcmp(end, "bx2") == 0;
  return true;
}

static bool read_word(ex_form *form, const char *word) {
  const meaning *modifier = look_up(MODIFIERS, word), *comparison = look_up(COMPARISONS, word);
  const meaning *space = look_up(SPACES, word), *scope = look_up(SCOPES, word);
  if (modifier) form->has[modifier->value] = true;
  if (comparison) form->comparison = (uint8_t)comparison->value;
  if (space) *(form->space ? &form->source_space : &form->space) = (ex_space)space->value;
  if (scope) form->scope = (ex_scope)scope->value;
  return modifier || comparison || space || scope || read_type(form, word) || read_shape(form, word) ||
         is_ignored(word);
}

ex_form ex_decode(const char *mnemonic) {
  ex_form form = {.text = mnemonic, .scope = EX_SCOPE_DEVICE, .repeat = 1};
  form.opcode = ex_find_opcode(mnemonic, strstr(mnemonic, ".f32") || strstr(mnemonic, ".f64"));
  if (!form.opcode) return form;
  // `bar` is short for `barrier.aligned`, except in `bar.warp`.
  form.has[EX_ALIGNED] = strcmp(form.opcode->name, "bar") == 0;
  for (const char *rest = mnemonic + strlen(form.opcode->name); *rest;) {
    const size_t length = strcspn(++rest, ".");
    char word[48];
    snprintf(word, sizeof word, "%.*s", (int)length, rest);
    if (!read_word(&form, word)) form.opcode = NULL;
    rest += length;
  }
  return form;
}
