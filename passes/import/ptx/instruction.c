#include "import/ptx/instruction.h"

#include <ctype.h>

const char *wf_instruction_name(wf_arena *arena, const char *mnemonic) {
  char *name = wf_alloc(arena, strlen(mnemonic) + 3), *at = name;
  *at++ = '.';
  for (; *mnemonic; ++mnemonic) {
    bool separates = *mnemonic == '.' || *mnemonic == '_' || *mnemonic == ':';
    if (!separates || at[-1] != '.') *at++ = separates ? (char)'.' : *mnemonic;
  }
  if (at[-1] != '.') *at = '.';
  return name;
}

static bool words_at(const char *dot, const char *words, size_t length) {
  return strncmp(dot + 1, words, length) == 0 && dot[length + 1] == '.';
}

static const char *next_word(const char *dot) { return strchr(dot + 1, '.'); }

static bool holds(const char *name, const char *words, size_t length) {
  for (const char *dot = name; dot; dot = next_word(dot))
    if (words_at(dot, words, length)) return true;
  return false;
}

bool wf_name_matches(const char *name, const char *pattern) {
  if (name[1] != pattern[0]) return false;
  size_t length = strcspn(pattern, "+");
  bool matches = words_at(name, pattern, length);
  while (matches && pattern[length]) {
    pattern += length + 1;
    length = strcspn(pattern, "+");
    matches = holds(name, pattern, length);
  }
  return matches;
}

bool wf_has_word(const wf_instruction *instruction, const char *words) {
  return holds(instruction->name, words, strlen(words));
}

// The number in a word made of `prefix`, digits and `suffixes`' characters; zero for any other word.
static unsigned number_in(const char *dot, const char *prefix, const char *suffixes) {
  size_t length = strlen(prefix);
  if (strncmp(dot + 1, prefix, length) != 0 || !isdigit((unsigned char)dot[length + 1])) return 0;
  char *end = NULL;
  unsigned long number = strtoul(dot + 1 + length, &end, 10);
  return number <= 4096 && end[strspn(end, suffixes)] == '.' ? (unsigned)number : 0;
}

unsigned wf_word_number(const wf_instruction *instruction, const char *prefix, unsigned otherwise) {
  for (const char *dot = instruction->name; dot; dot = next_word(dot)) {
    unsigned number = number_in(dot, prefix, "");
    if (number) return number;
  }
  return otherwise;
}

static wf_ptx_type type_at(const char *dot) {
  static const char *const PREFIXES[] = {"b", "u", "s", "f", "bf", "tf"};
  if (words_at(dot, "pred", 4)) return (wf_ptx_type){.bits = 1};
  if (words_at(dot, "e4m3", 4) || words_at(dot, "e5m2", 4)) return (wf_ptx_type){.bits = 8, .is_real = true};
  for (unsigned i = 0; i < WF_COUNT_OF(PREFIXES); ++i) {
    unsigned bits = number_in(dot, PREFIXES[i], ""), packed = number_in(dot, PREFIXES[i], "x2");
    if (packed && packed <= 128) return (wf_ptx_type){bits ? bits : 2 * packed, i == 2, i > 2, !bits};
  }
  return (wf_ptx_type){0};
}

wf_ptx_type wf_type_word(const wf_instruction *instruction, unsigned index) {
  for (const char *dot = instruction->name; dot; dot = next_word(dot)) {
    wf_ptx_type type = type_at(dot);
    if (type.bits && !index--) return type;
  }
  return (wf_ptx_type){0};
}

static bool is_listed(const char *dot, const char *list) {
  while (*list) {
    size_t length = strcspn(list, ".+");
    if (words_at(dot, list, length)) return true;
    list += length + (list[length] != 0);
  }
  return false;
}

bool wf_starts_with_one_of(const wf_instruction *instruction, const char *list) {
  return is_listed(instruction->name, list);
}

// An intrinsic's name ends in LLVM's types, such as "i32" and "p0".
static bool is_type(const char *dot) {
  return type_at(dot).bits || ((dot[1] == 'i' || dot[1] == 'p') && isdigit((unsigned char)dot[2]));
}

bool wf_has_only_words(const wf_instruction *instruction, const char *const *lists, unsigned count) {
  for (const char *dot = instruction->name; dot[1]; dot = next_word(dot)) {
    bool known = is_type(dot);
    for (unsigned i = 0; i < count; ++i) known |= is_listed(dot, lists[i]);
    if (!known) return false;
  }
  return true;
}

wf_op *wf_operand_value(const wf_instruction *instruction, uint32_t index) {
  return index < instruction->operands.count ? instruction->operands.at[index].values[0] : NULL;
}

wf_ops wf_all_operands(wf_arena *arena, const wf_instruction *instruction) {
  wf_ops all = {0};
  WF_EACH (operand, instruction->operands)
    for (uint32_t i = 0; i < operand->count; ++i) WF_PUSH(arena, all, operand->values[i]);
  return all;
}

void wf_set_result(wf_instruction *instruction, uint32_t index, wf_op *value) {
  if (index < instruction->result_count) instruction->results[index] = value;
}
