// Case splitting. The conditions that choose the kernel, the block or the cluster are tried both ways, under
// those that lead to the launch:
//
//   auto kernel = wide ? sum<256> : sum<64>;
//   kernel<<<1, wide ? 256 : 64>>>();           sum<256> with 256 threads, and sum<64> with 64
#include "import/host/sightings.h"

#include "ir/llvm.h"
#include "support/hardware.h"

enum { MAX_SPLITS = 24, MAX_CASES = 256, MAX_ATTRIBUTES = 16, MAX_TEST_DEPTH = 6 };

// The runtime's ABI: cudaLaunchConfig_t and cudaLaunchAttribute.
enum {
  EXTENT_BYTES = 4,
  DIM3_BYTES = 12,
  CONFIG_GRID = 0,
  CONFIG_BLOCK = 12,
  CONFIG_DYNAMIC_BYTES = 24,
  CONFIG_ATTRIBUTES = 40,
  CONFIG_ATTRIBUTE_COUNT = 48,
  ATTRIBUTE_BYTES = 72,
  ATTRIBUTE_VALUE = 8,
  ATTRIBUTE_CLUSTER = 4,
  ATTRIBUTE_PREFERRED_CLUSTER = 11,
};

typedef struct request {
  wf_host_memory *memory;
  wf_terms *terms;
  wf_sightings *sightings;
  const wf_launch_site *site;
  wf_term *kernel, *grid, *block, *dynamic_bytes;
  wf_term *cluster;        // null for the kernel's own
  wf_term **arguments;     // their values, or null
  wf_term *argument_table; // or else the address of their addresses
  unsigned argument_count, cases;
  wf_condition splits[MAX_SPLITS];
} request;

static wf_term *axis_of(const request *self, wf_term *shape, unsigned axis) {
  return wf_simplify_term(self->terms,
                          wf_part_term(self->terms, shape, (uint64_t)axis * EXTENT_BYTES, EXTENT_BYTES));
}

// A shape that the hardware refuses says nothing about the kernel.
static void read_shape(const request *self, wf_term *shape, uint64_t limit, unsigned extents[3]) {
  uint64_t product = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const wf_term *extent = axis_of(self, shape, axis);
    extents[axis] = wf_is_literal(extent) ? (unsigned)extent->number : 0;
    if (!__builtin_mul_overflow(product, extents[axis] ? extents[axis] : 1, &product) && product <= limit)
      continue;
    memset(extents, 0, 3 * sizeof *extents);
    return;
  }
}

// An extent is small and positive, so it keeps its value in any conversion that loses no bits.
static const wf_term *unconverted(const wf_term *term) {
  while (term->kind == WF_TERM_OPERATION && !term->args[1] && term->bytes > term->number)
    term = term->args[0];
  return term;
}

// A `size_t` that is cut to make an extent counts too: only one of over 2^32 threads would differ from it.
static bool is_extent(const wf_term *argument, const wf_term *extent) {
  if (extent->kind == WF_TERM_OPERATION && !extent->args[1] &&
      unconverted(extent->args[0]) == unconverted(argument))
    return true;
  return unconverted(argument) == extent;
}

static bool is_operation(const wf_term *term, wf_opcode code) {
  return term->kind == WF_TERM_OPERATION && term->opcode == code;
}

static const wf_term *without_conversions(const wf_term *term) {
  while (term->kind == WF_TERM_OPERATION && !term->args[1]) term = term->args[0];
  return term;
}

typedef WF_VEC(const wf_term *) term_list;

static void add_dividends(wf_arena *arena, const wf_term *test, unsigned depth, term_list *found) {
  if (is_operation(test, WF_OP_UREM) || is_operation(test, WF_OP_SREM) || is_operation(test, WF_OP_AND))
    WF_PUSH(arena, *found, without_conversions(test->args[0]));
  for (unsigned i = 0; i < 3 && test->args[i] && depth + 1 < MAX_TEST_DEPTH; ++i)
    add_dividends(arena, test->args[i], depth + 1, found);
}

// The values whose remainder some condition on the way to the launch tests.
static term_list find_dividends(const request *self, wf_arena *arena) {
  term_list found = {0};
  for (const wf_condition *step = self->memory->state.path; step; step = step->earlier)
    if (!wf_is_out_of_steps(self->terms)) add_dividends(arena, step->term, 0, &found);
  return found;
}

// As n is in `kernel<<<n / 128, 128>>>(n)`, in `n = blocks * 128`, and after `assert(n % 128 == 0)`.
static bool is_even_size(const request *self, const term_list *dividends, const wf_term *size) {
  size = without_conversions(size);
  for (unsigned axis = 0; axis < 3; ++axis) {
    const wf_term *blocks = without_conversions(axis_of(self, self->grid, axis)),
                  *threads = axis_of(self, self->block, axis);
    bool is_quotient = is_operation(blocks, WF_OP_UDIV) || is_operation(blocks, WF_OP_SDIV) ||
                       is_operation(blocks, WF_OP_LSHR) || is_operation(blocks, WF_OP_ASHR);
    if (is_quotient && without_conversions(blocks->args[0]) == size) return true;
    if (!is_operation(size, WF_OP_MUL) || !wf_is_literal(threads) || threads->number < 2) continue;
    for (unsigned i = 0; i < 2; ++i)
      if (wf_is_literal(size->args[i]) && size->args[i]->number % threads->number == 0) return true;
  }
  WF_EACH (dividend, *dividends)
    if (*dividend == size) return true;
  return false;
}

static wf_term *argument_at(const request *self, unsigned index, unsigned bytes) {
  if (self->arguments) return index < self->argument_count ? self->arguments[index] : NULL;
  wf_term *entry = wf_offset_term(self->terms, self->argument_table, (uint64_t)index * WF_ADDRESS_BYTES);
  return wf_host_load(self->memory, wf_host_load(self->memory, entry, WF_ADDRESS_BYTES), bytes);
}

static void read_arguments(const request *self, const wf_host_function *kernel, wf_known_launch *launch) {
  wf_arena arena = {0};
  const term_list dividends = find_dividends(self, &arena);
  for (unsigned index = 0; index < kernel->parameter_count; ++index) {
    unsigned bytes = kernel->parameters[index].scalar_bytes;
    wf_term *value = bytes && bytes <= sizeof(uint64_t) ? argument_at(self, index, bytes) : NULL;
    if (!value || value->bytes != bytes) continue;
    value = wf_simplify_term(self->terms, value);
    if (wf_is_literal(value)) {
      WF_PUSH(self->sightings->arena, launch->arguments,
              (wf_known_argument){index, WF_ARGUMENT_CONSTANT, value->number});
      continue;
    }
    launch->has_even_size |= is_even_size(self, &dividends, value);
    unsigned axis = 0;
    while (axis < 3 && !is_extent(value, axis_of(self, self->block, axis))) ++axis;
    if (axis < 3)
      WF_PUSH(self->sightings->arena, launch->arguments,
              (wf_known_argument){index, WF_ARGUMENT_BLOCK_SIZE, axis});
  }
  wf_arena_free(&arena);
}

static void record(const request *self) {
  wf_term *callee = wf_simplify_term(self->terms, self->kernel);
  const wf_host_function *kernel = callee->kind == WF_TERM_FUNCTION ? callee->target : NULL;
  if (!kernel || !kernel->is_kernel) {
    wf_lose_term(self->terms, callee);
    return;
  }
  wf_known_launch launch = {.file = self->site->position.file, .line = self->site->position.line};
  if (!self->site->is_doubtful) {
    read_shape(self, self->block, WF_MAX_BLOCK_THREADS, launch.block);
    read_shape(self, self->grid, UINT64_MAX, launch.grid);
    const wf_term *bytes = wf_simplify_term(self->terms, self->dynamic_bytes);
    launch.has_dynamic_bytes = wf_is_literal(bytes);
    launch.dynamic_bytes = launch.has_dynamic_bytes ? bytes->number : 0;
    read_arguments(self, kernel, &launch);
  }
  if (!self->cluster)
    launch.cluster[0] = launch.cluster[1] = launch.cluster[2] = 1;
  else if (!self->site->is_doubtful)
    read_shape(self, self->cluster, WF_MAX_BLOCKS, launch.cluster);
  WF_PUSH(self->sightings->arena, self->sightings->list, (wf_sighting){kernel, launch});
}

// The splits come first, so that a condition of the path that holds either of two can rule them out.
static bool assume_case(const request *self, unsigned split_count) {
  wf_forget_assumptions(self->terms);
  for (unsigned i = 0; i < split_count; ++i)
    if (!wf_assume(self->terms, self->splits[i].term, self->splits[i].truth)) return false;
  for (const wf_condition *step = self->memory->state.path; step; step = step->earlier)
    if (!wf_is_out_of_steps(self->terms) && !wf_assume(self->terms, step->term, step->truth)) return false;
  return true;
}

static wf_term *next_split(const request *self) {
  wf_term *open = wf_open_condition(self->terms, wf_simplify_term(self->terms, self->kernel));
  for (unsigned axis = 0; axis < 3 && !open; ++axis)
    open = wf_open_condition(self->terms, axis_of(self, self->block, axis));
  for (unsigned axis = 0; axis < 3 && !open && self->cluster; ++axis)
    open = wf_open_condition(self->terms, axis_of(self, self->cluster, axis));
  return open;
}

static void split(request *self, unsigned split_count) {
  if (!assume_case(self, split_count)) return;
  wf_term *open = split_count < MAX_SPLITS && ++self->cases < MAX_CASES ? next_split(self) : NULL;
  if (!open) record(self);
  for (unsigned arm = 0; open && arm < 2; ++arm) {
    self->splits[split_count] = (wf_condition){.term = open, .truth = arm == 0};
    split(self, split_count + 1);
  }
}

void wf_sight_chevrons(wf_host_memory *memory, wf_sightings *sightings, const wf_launch_site *site) {
  enum { KERNEL, GRID, BLOCK, BYTES, ARGUMENTS };
  wf_term **operands = site->operands;
  request self = {memory,
                  &memory->terms,
                  sightings,
                  site,
                  operands[KERNEL],
                  operands[GRID],
                  operands[BLOCK],
                  operands[BYTES],
                  .arguments = operands + ARGUMENTS,
                  .argument_count = site->count - ARGUMENTS};
  split(&self, 0);
  for (unsigned i = ARGUMENTS; i < site->count; ++i) wf_lose_term(self.terms, operands[i]);
}

static wf_term *field_of(const request *self, wf_term *address, uint64_t offset, uint64_t bytes) {
  return wf_host_load(self->memory, wf_offset_term(self->terms, address, offset), bytes);
}

static wf_term *cluster_of(const request *self, wf_term *config) {
  wf_term *count = field_of(self, config, CONFIG_ATTRIBUTE_COUNT, EXTENT_BYTES), *cluster = NULL;
  wf_term *attributes = field_of(self, config, CONFIG_ATTRIBUTES, WF_ADDRESS_BYTES);
  if (!wf_is_literal(count) || count->number > MAX_ATTRIBUTES)
    return wf_unknown_term(self->terms, DIM3_BYTES);
  for (uint64_t at = 0; at < count->number * ATTRIBUTE_BYTES; at += ATTRIBUTE_BYTES) {
    const wf_term *id = field_of(self, attributes, at, EXTENT_BYTES);
    if (!wf_is_literal(id) || id->number == ATTRIBUTE_PREFERRED_CLUSTER)
      return wf_unknown_term(self->terms, DIM3_BYTES);
    if (id->number == ATTRIBUTE_CLUSTER)
      cluster = field_of(self, attributes, at + ATTRIBUTE_VALUE, DIM3_BYTES);
  }
  return cluster;
}

// With per-thread default streams, the runtime's names gain a suffix.
static bool is_entry_point(const char *name, const char *wanted) {
  if (!wf_starts_with(name, wanted)) return false;
  return !name[strlen(wanted)] || strcmp(name + strlen(wanted), "_ptsz") == 0;
}

static bool is_query(const char *name) {
  return wf_starts_with(name, "cudaFuncSet") || wf_starts_with(name, "cudaFuncGet") ||
         wf_starts_with(name, "cudaOccupancy");
}

static bool is_some_kernel(wf_terms *terms, const wf_term *term) {
  if (term->kind == WF_TERM_FUNCTION) return ((const wf_host_function *)term->target)->is_kernel;
  if (term->kind != WF_TERM_CHOICE || wf_is_out_of_steps(terms)) return !term->has_reference;
  return is_some_kernel(terms, term->args[1]) && is_some_kernel(terms, term->args[2]);
}

bool wf_sight_runtime_call(wf_host_memory *memory, wf_sightings *sightings, const wf_launch_site *site) {
  enum { PLAIN_OPERANDS = 7, CONFIGURED_OPERANDS = 4 };
  const wf_host_function *callee = site->operands[0]->target;
  const char *name = callee->global_name ? callee->global_name : "";
  wf_term **operands = site->operands;
  request self = {.memory = memory, .terms = &memory->terms, .sightings = sightings, .site = site};
  bool is_plain =
      is_entry_point(name, "cudaLaunchKernel") || is_entry_point(name, "cudaLaunchCooperativeKernel");
  if (is_plain && site->count == PLAIN_OPERANDS) {
    self.kernel = operands[1];
    self.grid = operands[2];
    self.block = operands[3];
    self.argument_table = operands[4];
    self.dynamic_bytes = operands[5];
  } else if (is_entry_point(name, "cudaLaunchKernelExC") && site->count == CONFIGURED_OPERANDS) {
    self.kernel = operands[2];
    self.grid = field_of(&self, operands[1], CONFIG_GRID, DIM3_BYTES);
    self.block = field_of(&self, operands[1], CONFIG_BLOCK, DIM3_BYTES);
    self.dynamic_bytes = field_of(&self, operands[1], CONFIG_DYNAMIC_BYTES, WF_ADDRESS_BYTES);
    self.cluster = cluster_of(&self, operands[1]);
    self.argument_table = operands[3];
  } else {
    // A query writes its answers through its other pointers.
    for (unsigned i = 1; is_query(name) && i < site->count; ++i)
      if (!is_some_kernel(self.terms, operands[i])) wf_lose_term(self.terms, operands[i]);
    return is_query(name);
  }
  split(&self, 0);
  return true;
}
