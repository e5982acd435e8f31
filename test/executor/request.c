#include "request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_WORDS = 1 << 16, MOST_WORDS = 1 << 28, DEFAULT_PRINTED = 8, INPUT_RANGE = 1000 };

typedef union word {
  uint32_t bits;
  float real;
} word;

ex_request ex_default_request(void) {
  return (ex_request){.launch = {.grid = {1, 1, 1}, .step_limit = 200000000, .most_reports = 12},
                      .integer = 4};
}

// Reads a number and steps over the separator after it, if there is one.
static uint64_t read_number(const char **text, char separator) {
  char *end;
  const uint64_t value = strtoull(*text, &end, 0);
  if (end == *text || (*end && *end != separator)) ex_give_up("'%s' is not a number", *text);
  *text = end + (*end != 0);
  return value;
}

static uint64_t number_of(const char *text) { return read_number(&text, 0); }

static void read_extent(const char *text, uint32_t extent[3]) {
  for (int axis = 0; axis < 3; ++axis) {
    const uint64_t value = *text ? read_number(&text, ',') : 1;
    if (value < 1 || value > UINT16_MAX) ex_give_up("an extent lies between 1 and %d", UINT16_MAX);
    extent[axis] = (uint32_t)value;
  }
}

static void read_schedule(const char *text, ex_launch *launch) {
  launch->schedule = strcmp(text, "forward") == 0 ? EX_FORWARD : EX_RANDOM;
  if (strcmp(text, "reverse") == 0) launch->schedule = EX_REVERSE;
  if (launch->schedule == EX_RANDOM) launch->seed = number_of(text);
}

static void repeat(ex_repeated *list, const char *value) {
  if (list->count == EX_MOST_REPEATS) ex_give_up("an option is given more than %d times", EX_MOST_REPEATS);
  list->values[list->count++] = value;
}

// True if `text` is `name`, alone or before the separator; `rest` is then what follows.
static bool is_named(const char *text, const char *name, char separator, const char **rest) {
  const size_t length = strlen(name);
  if (strncmp(text, name, length) != 0 || (text[length] && text[length] != separator)) return false;
  *rest = text + length + (text[length] != 0);
  return true;
}

void ex_read_option(ex_request *request, const char *word) {
  ex_launch *launch = &request->launch;
  const char *value;
  if (*word != '-')
    request->path = word;
  else if (is_named(word, "--kernel", '=', &value))
    request->kernel = value;
  else if (is_named(word, "--grid", '=', &value))
    read_extent(value, launch->grid);
  else if (is_named(word, "--block", '=', &value))
    read_extent(value, launch->block);
  else if (is_named(word, "--cluster", '=', &value))
    read_extent(value, launch->cluster);
  else if (is_named(word, "--shared", '=', &value))
    launch->dynamic_bytes = (uint32_t)number_of(value);
  else if (is_named(word, "--arg", '=', &value))
    repeat(&request->arguments, value);
  else if (is_named(word, "--n", '=', &value))
    request->integer = number_of(value);
  else if (is_named(word, "--schedule", '=', &value))
    read_schedule(value, launch);
  else if (is_named(word, "--steps", '=', &value))
    launch->step_limit = number_of(value);
  else if (is_named(word, "--data", '=', &value))
    request->data_seed = number_of(value);
  else if (is_named(word, "--reports", '=', &value))
    launch->most_reports = number_of(value);
  else if (strcmp(word, "--plain-signals") == 0)
    launch->plain_signals = true;
  else if (strcmp(word, "--undefined") == 0)
    request->varies_garbage = true;
  else if (strcmp(word, "--strict") == 0)
    launch->strict = true;
  else if (is_named(word, "--print", '=', &value))
    repeat(&request->prints, value);
  else if (is_named(word, "--same-as", '=', &value))
    request->reference = value;
  else if (is_named(word, "--expect", '=', &value))
    request->expected = value;
  else if (is_named(word, "--batch", '=', &value))
    request->batch = value;
  else
    ex_give_up("unknown option '%s'; see docs/testing.md", word);
}

static const ex_function *find_kernel(const ex_program *program, const char *name) {
  const ex_function *found = NULL;
  uint32_t matches = 0;
  for (uint32_t i = 0; i < program->functions.size; ++i) {
    const ex_function *function = program->functions.items[i];
    if (!function->is_kernel || !function->code.size || !strstr(function->name, name)) continue;
    if (strcmp(function->name, name) == 0) return function;
    found = function;
    ++matches;
  }
  if (matches != 1) ex_give_up("%u kernels of %s match --kernel='%s'", matches, program->path, name);
  return found;
}

typedef enum filling { ZEROS, ONES, IOTA, INTS, FLOATS, FILLING_COUNT } filling;

static uint32_t initial_word(filling kind, uint32_t index, uint64_t *random) {
  switch (kind) {
  case ONES: return 1;
  case IOTA: return index;
  case INTS: return ex_draw(random) % INPUT_RANGE;
  case FLOATS: return (word){.real = (float)(ex_draw(random) % INPUT_RANGE)}.bits;
  default: return 0;
  }
}

static ex_argument make_argument(const char *text, uint64_t random, ex_pool *pool) {
  static const char *const FILLINGS[FILLING_COUNT] = {"zeros", "ones", "iota", "ints", "floats"};
  for (int kind = 0; kind < FILLING_COUNT; ++kind) {
    const char *size;
    if (!is_named(text, FILLINGS[kind], ':', &size)) continue;
    const uint64_t count = *size ? number_of(size) : DEFAULT_WORDS;
    if (count < 1 || count > MOST_WORDS) ex_give_up("a buffer has 1 to %d words", MOST_WORDS);
    const ex_argument buffer = {.words = EX_TAKE(pool, uint32_t, count), .count = (uint32_t)count};
    for (uint32_t i = 0; kind != ZEROS && i < count; ++i)
      buffer.words[i] = initial_word((filling)kind, i, &random);
    return buffer;
  }
  return (ex_argument){.scalar =
                           strchr(text, '.') ? (word){.real = strtof(text, NULL)}.bits : number_of(text)};
}

static ex_argument argument_at(const ex_request *request, const ex_function *kernel, uint32_t position,
                               ex_pool *pool) {
  const uint64_t seed = (request->data_seed << 32) + position + 1;
  if (request->arguments.count) return make_argument(request->arguments.values[position], seed, pool);
  if (kernel->parameters.items[position].size != 8) return (ex_argument){.scalar = request->integer};
  return make_argument(position ? "zeros" : "ints", seed, pool);
}

ex_launch ex_prepare(const ex_request *request, const ex_program *program, ex_pool *pool) {
  ex_launch launch = request->launch;
  const ex_function *kernel = launch.kernel = find_kernel(program, request->kernel ? request->kernel : "");
  if (!launch.block[0]) {
    if (!kernel->max_threads) ex_give_up("'%s' has no launch bounds, so it needs --block", kernel->name);
    read_extent("", launch.block);
    launch.block[0] = kernel->max_threads;
  }
  if (kernel->cluster[0]) memcpy(launch.cluster, kernel->cluster, sizeof launch.cluster);
  if (!launch.cluster[0]) read_extent("", launch.cluster);
  if (request->arguments.count && request->arguments.count != kernel->parameters.size)
    ex_give_up("'%s' takes %u arguments", kernel->name, kernel->parameters.size);
  for (uint32_t i = 0; i < kernel->parameters.size; ++i) {
    const ex_argument argument = argument_at(request, kernel, i, pool);
    EX_APPEND(pool, launch.arguments, argument);
  }
  return launch;
}

void ex_print_buffer(const ex_launch *launch, const char *what) {
  const uint64_t position = read_number(&what, ':');
  const uint64_t count = *what ? read_number(&what, ':') : DEFAULT_PRINTED;
  if (position >= launch->arguments.size || !launch->arguments.items[position].words)
    ex_give_up("argument %u is not a buffer", (unsigned)position);
  const ex_argument *buffer = &launch->arguments.items[position];
  printf("argument %u:", (unsigned)position);
  for (uint32_t i = 0; i < count && i < buffer->count; ++i) {
    if (strcmp(what, "float") == 0)
      printf(" %.9g", (word){buffer->words[i]}.real);
    else
      printf(" %d", (int32_t)buffer->words[i]);
  }
  putchar('\n');
}
