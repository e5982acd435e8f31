#include "import/ptx/operations.h"

#include "import/ptx/lowerings.h"

#define IGNORED(pattern) {pattern, "", NULL, WF_OP_EDGE, 0, 0, wf_lower_nothing}
#define ARBITRARY(pattern) {pattern, "r", NULL, WF_OP_ARBITRARY, 0, 0, wf_lower_nothing}
#define FENCE(pattern, fence, flags) {pattern, "", NULL, WF_OP_FENCE, fence, flags, NULL}
#define BARRIER(pattern, roles, variant) {pattern, roles, NULL, WF_OP_BARRIER, variant, 0, wf_lower_barrier}
#define SHUFFLE(word, mode)                                                                                  \
  {"shfl+sync+" word, "rvsnk", "kvsn", WF_OP_SHUFFLE, mode, 0, wf_lower_shuffle}, {                          \
    "shfl+" word, "rvsn", NULL, WF_OP_SHUFFLE, mode, 0, wf_lower_shuffle                                     \
  }
#define BULK(pattern, roles, queue, flags)                                                                   \
  {pattern, roles, NULL, WF_OP_ASYNC_COPY, queue, WF_ASYNC_PROXY | (flags), wf_lower_bulk_copy}

static const wf_operation OPERATIONS[] = {
    // Plain accesses.
    {"st.async+mbarrier", "AvB", NULL, WF_OP_ASYNC_COPY, WF_QUEUE_NONE, 0, wf_lower_async_store},
    {"red.async+mbarrier", "AvB", NULL, WF_OP_ASYNC_COPY, WF_QUEUE_NONE, WF_COMBINES, wf_lower_async_store},
    {"st.bulk", "Anv", NULL, WF_OP_FILL, 0, 0, NULL},
    {"ld", "rA", NULL, WF_OP_LOAD, 0, 0, wf_lower_access},
    {"ldu", "rA", NULL, WF_OP_LOAD, 0, WF_NON_COHERENT, wf_lower_access},
    {"st", "Av", NULL, WF_OP_STORE, 0, 0, wf_lower_access},
    {"atom+cas", "rAkv", NULL, WF_OP_ATOMIC, 0, 0, wf_lower_atomic},
    {"atom", "rAv", NULL, WF_OP_ATOMIC, 0, 0, wf_lower_atomic},
    {"atomic+cas", "rAkv", NULL, WF_OP_ATOMIC, 0, 0, wf_lower_atomic},
    {"atomic", "rAv", NULL, WF_OP_ATOMIC, 0, 0, wf_lower_atomic},
    {"red", "Av", NULL, WF_OP_ATOMIC, 0, 0, wf_lower_atomic},
    {"memcpy", "ASn", NULL, WF_OP_COPY, 0, 0, NULL},
    {"memmove", "ASn", NULL, WF_OP_COPY, 0, 0, NULL},
    {"memset", "Avn", NULL, WF_OP_FILL, 0, 0, NULL},
    {"ldmatrix", "rA", NULL, WF_OP_MATRIX, 0, 0, wf_lower_matrix},
    {"stmatrix", "A", NULL, WF_OP_MATRIX, 0, WF_WRITES, wf_lower_matrix},
    {"wmma+load", "rA?n", NULL, WF_OP_TILE, 0, 0, wf_lower_tile},
    {"wmma+store", "A?_n", "A", WF_OP_TILE, 0, WF_WRITES, wf_lower_tile},
    {"discard", "An", NULL, WF_OP_FILL, 0, 0, wf_lower_overwrite},
    {"tensormap.replace", "A", NULL, WF_OP_FILL, 0, 0, wf_lower_overwrite},
    {"tensormap.cp.fenceproxy", "AS", NULL, WF_OP_FILL, 0, 0, wf_lower_tensor_map_copy},
    {"mapa", "rav", NULL, WF_OP_MAP_RANK, 0, 0, wf_lower_map_rank},

    // Barriers and fences.
    {"bar.warp.sync", "k", NULL, WF_OP_WARP_BARRIER, 0, 0, NULL},
    {"barrier.cluster.arrive", "", NULL, WF_OP_CLUSTER_ARRIVE, 0, 0, NULL},
    {"barrier.cluster.wait", "", NULL, WF_OP_CLUSTER_WAIT, 0, 0, NULL},
    BARRIER("bar+popc", "ran?v", WF_BARRIER_COUNT),
    BARRIER("bar+red+and", "ran?v", WF_BARRIER_ALL),
    BARRIER("bar+red+or", "ran?v", WF_BARRIER_ANY),
    BARRIER("bar+arrive", "an", WF_BARRIER_ARRIVE),
    BARRIER("bar+sync", "a?n", WF_BARRIER_SYNC),
    BARRIER("barrier+popc", "ran?v", WF_BARRIER_COUNT),
    BARRIER("barrier+red+and", "ran?v", WF_BARRIER_ALL),
    BARRIER("barrier+red+or", "ran?v", WF_BARRIER_ANY),
    BARRIER("barrier+arrive", "an", WF_BARRIER_ARRIVE),
    BARRIER("barrier+sync", "a?n", WF_BARRIER_SYNC),
    FENCE("fence.proxy.async+generic", WF_FENCE_PROXY, WF_SHARED_ONLY),
    FENCE("fence.proxy.async", WF_FENCE_PROXY, 0),
    FENCE("membar.proxy.async", WF_FENCE_PROXY, 0),
    IGNORED("fence.proxy"), // between aliases of global memory, and for tensor maps
    IGNORED("membar.proxy"),
    FENCE("fence.mbarrier.init", WF_FENCE_MBARRIER_INIT, 0),
    {"fence", "", NULL, WF_OP_FENCE, WF_FENCE_MEMORY, 0, wf_lower_fence},
    {"membar", "", NULL, WF_OP_FENCE, WF_FENCE_MEMORY, 0, wf_lower_fence},
    {"setmaxnreg.inc", "", NULL, WF_OP_REGISTERS, 0, WF_BLOCKS, NULL},
    {"setmaxnreg.dec", "", NULL, WF_OP_REGISTERS, 0, 0, NULL},

    // mbarriers.
    {"mbarrier.init", "Bn", NULL, WF_OP_MBARRIER_INIT, 0, 0, NULL},
    {"mbarrier.inval", "B", NULL, WF_OP_MBARRIER_INVALIDATE, 0, 0, NULL},
    {"mbarrier.arrive+expect.tx", "rBv", NULL, WF_OP_MBARRIER_ARRIVE, 0, 0, NULL},
    {"mbarrier.arrive", "rB?n", NULL, WF_OP_MBARRIER_ARRIVE, 0, 0, NULL},
    {"mbarrier.expect.tx", "Bv", NULL, WF_OP_MBARRIER_ARRIVE, 0, WF_RELAXED, wf_lower_byte_count},
    {"mbarrier.complete.tx", "Bv", NULL, WF_OP_MBARRIER_ARRIVE, 0, WF_RELAXED, wf_lower_byte_count},
    {"mbarrier+wait", "rBv", NULL, WF_OP_MBARRIER_TEST, 0, 0, NULL},
    ARBITRARY("mbarrier.pending.count"),

    // Asynchronous copies.
    {"cp.async.commit.group", "", NULL, WF_OP_COMMIT, WF_QUEUE_COPY, 0, NULL},
    {"cp.async.wait.group", "n", NULL, WF_OP_WAIT, WF_QUEUE_COPY, 0, NULL},
    {"cp.async.wait.all", "", NULL, WF_OP_WAIT, WF_QUEUE_COPY, WF_COMMITS, NULL},
    {"cp.async.mbarrier.arrive+noinc", "B", NULL, WF_OP_SIGNAL, WF_QUEUE_COPY, 0, NULL},
    {"cp.async.mbarrier.arrive", "B", NULL, WF_OP_SIGNAL, WF_QUEUE_COPY, WF_INCREMENTS, NULL},
    {"cp.async.bulk.commit.group", "", NULL, WF_OP_COMMIT, WF_QUEUE_BULK, 0, NULL},
    {"cp.async.bulk.wait.group+read", "n", NULL, WF_OP_WAIT, WF_QUEUE_BULK, WF_READS_ONLY, NULL},
    {"cp.async.bulk.wait.group", "n", NULL, WF_OP_WAIT, WF_QUEUE_BULK, 0, NULL},
    IGNORED("cp.async.bulk+prefetch"),
    BULK("cp.async.bulk.tensor.g2s", "AB", WF_QUEUE_NONE, WF_TENSOR_MAP),
    BULK("cp.async.bulk.tensor.s2g", "S", WF_QUEUE_BULK, WF_TENSOR_MAP),
    BULK("cp.async.bulk.tensor.reduce", "S", WF_QUEUE_BULK, WF_TENSOR_MAP),
    BULK("cp.async.bulk.shared.cta.to.global", "ASn", WF_QUEUE_BULK, 0),
    BULK("cp.async.bulk+to", "ABSn", WF_QUEUE_NONE, 0),
    BULK("cp+tensor+mbarrier", "A_B", WF_QUEUE_NONE, WF_TENSOR_MAP),
    BULK("cp+tensor", "_S", WF_QUEUE_BULK, WF_TENSOR_MAP),
    BULK("cp+bulk+mbarrier", "ASnB", WF_QUEUE_NONE, 0),
    BULK("cp+bulk", "ASn", WF_QUEUE_BULK, 0),
    {"cp.async", "ASn", "AS", WF_OP_ASYNC_COPY, WF_QUEUE_COPY, 0, wf_lower_small_copy},
    BULK("clusterlaunchcontrol.try.cancel", "AB", WF_QUEUE_NONE, WF_WORK_TICKET),

    // Matrix units.
    {"wgmma.mma.async", "rsv", NULL, WF_OP_MMA, WF_QUEUE_WGMMA, WF_ASYNC_PROXY, wf_lower_wgmma},
    {"wgmma.commit.group", "", NULL, WF_OP_COMMIT, WF_QUEUE_WGMMA, 0, NULL},
    {"wgmma.wait.group", "n", NULL, WF_OP_WAIT, WF_QUEUE_WGMMA, 0, NULL},
    IGNORED("wgmma.fence"), // orders registers only
    {"tcgen05.alloc", "An", NULL, WF_OP_TENSOR_ALLOCATE, 0, 0, wf_lower_tensor},
    {"tcgen05.dealloc", "an", NULL, WF_OP_TENSOR_FREE, 0, 0, wf_lower_tensor},
    {"tcgen05+alloc.permit", "", NULL, WF_OP_TENSOR_RELINQUISH, 0, 0, wf_lower_tensor},
    {"tcgen05.ld+red", "r_a?s", NULL, WF_OP_TENSOR_MOVE, WF_QUEUE_TENSOR_LOAD, 0, wf_lower_tensor_move},
    {"tcgen05.ld", "ra?s", NULL, WF_OP_TENSOR_MOVE, WF_QUEUE_TENSOR_LOAD, 0, wf_lower_tensor_move},
    {"tcgen05.st", "a?s", NULL, WF_OP_TENSOR_MOVE, WF_QUEUE_TENSOR_STORE, WF_WRITES, wf_lower_tensor_move},
    {"tcgen05.wait.ld", "", NULL, WF_OP_WAIT, WF_QUEUE_TENSOR_LOAD, WF_COMMITS, NULL},
    {"tcgen05.wait.st", "", NULL, WF_OP_WAIT, WF_QUEUE_TENSOR_STORE, WF_COMMITS, NULL},
    FENCE("tcgen05.fence.before", WF_FENCE_BEFORE_SYNC, 0),
    FENCE("tcgen05.fence.after", WF_FENCE_AFTER_SYNC, 0),
    {"tcgen05.commit", "B?k", NULL, WF_OP_SIGNAL, WF_QUEUE_TENSOR_MMA, 0, NULL},
    {"tcgen05.mma+sp", "asv_n", "asvn", WF_OP_MMA, WF_QUEUE_TENSOR_MMA, WF_ASYNC_PROXY, wf_lower_tensor_mma},
    {"tcgen05.mma", "asvn", NULL, WF_OP_MMA, WF_QUEUE_TENSOR_MMA, WF_ASYNC_PROXY, wf_lower_tensor_mma},
    {"tcgen05.cp", "as", NULL, WF_OP_TENSOR_COPY, WF_QUEUE_TENSOR_MMA, WF_ASYNC_PROXY, wf_lower_tensor_copy},
    {"tcgen05.shift", "a", NULL, WF_OP_TENSOR_COPY, WF_QUEUE_TENSOR_MMA, 0, wf_lower_tensor_copy},

    // Exchanges between lanes.
    SHUFFLE("idx", WF_SHUFFLE_INDEX),
    SHUFFLE("up", WF_SHUFFLE_UP),
    SHUFFLE("down", WF_SHUFFLE_DOWN),
    SHUFFLE("bfly", WF_SHUFFLE_XOR),
    {"vote+sync", "rvk", "kv", WF_OP_BALLOT, 0, 0, wf_lower_vote},
    {"vote", "rv", NULL, WF_OP_BALLOT, 0, 0, wf_lower_vote},
    {"activemask", "r", NULL, WF_OP_BALLOT, 0, 0, wf_lower_vote},
    {"elect", "rk", NULL, WF_OP_BALLOT, 0, 0, wf_lower_vote},
    {"match", "rvk", "kv", WF_OP_MATCH, 0, 0, wf_lower_match},
    {"redux", "rvk", NULL, WF_OP_REDUCE, 0, 0, wf_lower_reduce},

    // Results that depend on other lanes, on time or on the compiler.
    ARBITRARY("mma"),
    ARBITRARY("wmma"),
    ARBITRARY("movmatrix"),
    ARBITRARY("readcyclecounter"),
    ARBITRARY("readsteadycounter"),
    ARBITRARY("objectsize"),
    ARBITRARY("stacksave"),

    // Surfaces, which no pointer reaches and which are not checked.
    ARBITRARY("suld"),
    IGNORED("sust"),
    IGNORED("sured"),

    // Control. A thread is taken to go on after a trap, and other grids never wait for this one's barriers.
    {"assume", "v", NULL, WF_OP_ASSUME, 0, 0, NULL},
    {"exit", "", NULL, WF_OP_EXIT, 0, 0, NULL},
    IGNORED("trap"),
    IGNORED("ubsantrap"),
    IGNORED("debugtrap"),
    IGNORED("brkpt"),
    IGNORED("nanosleep"),
    IGNORED("griddepcontrol"),

    // Hints to caches, profilers and the compiler.
    IGNORED("prefetch"),
    IGNORED("prefetchu"),
    IGNORED("applypriority"),
    IGNORED("pmevent"),
    IGNORED("pm.event"),
    IGNORED("pseudoprobe"),
    IGNORED("invariant"),
    IGNORED("var.annotation"),
    IGNORED("fake.use"),
    IGNORED("sideeffect"),
    IGNORED("stackrestore"),
    IGNORED("compiler"),
};

const wf_operation *wf_find_operation(const char *name) {
  for (unsigned i = 0; i < WF_COUNT_OF(OPERATIONS); ++i)
    if (wf_name_matches(name, OPERATIONS[i].pattern)) return &OPERATIONS[i];
  return NULL;
}

// Whether PTX gives this operand as a shared address. A copy names its destination's space first.
static bool names_shared(const wf_instruction *instruction, char role) {
  const char *shared = strstr(instruction->name, ".shared."), *global = strstr(instruction->name, ".global.");
  if (!shared || !global || role == 'B') return shared != NULL;
  return (shared < global) == (role == 'A');
}

static wf_op *address_operand(wf_builder *builder, const wf_instruction *instruction, char role,
                              wf_op *value) {
  if (!instruction->is_intrinsic && (value->bits < 64 || names_shared(instruction, role)))
    return wf_build_generic(builder, value);
  return value;
}

static bool sort_operands(wf_builder *builder, const wf_instruction *instruction, const char *letters,
                          wf_op *roles[WF_ROLES]) {
  static const char LETTERS[] = "asnvbkAS..B";
  bool optional = false;
  uint32_t next = 0;
  for (; *letters; ++letters) {
    optional |= *letters == '?';
    if (*letters == 'r' || *letters == '?') continue;
    wf_op *value = wf_operand_value(instruction, next++);
    if (!value) return optional;
    const char *letter = strchr(LETTERS, *letters);
    if (!letter) continue;
    size_t index = (size_t)(letter - LETTERS);
    roles[index % WF_ROLES] =
        index < WF_ROLES ? value : address_operand(builder, instruction, *letters, value);
  }
  return true;
}

uint32_t wf_qualifier_flags(const wf_instruction *instruction) {
  static const struct {
    const char *words;
    uint32_t flags;
  } QUALIFIERS[] = {
      {"volatile", WF_VOLATILE},
      {"relaxed", WF_STRONG | WF_RELAXED},
      {"acquire", WF_STRONG | WF_ACQUIRE},
      {"release", WF_STRONG | WF_RELEASE},
      {"acq.rel", WF_STRONG | WF_ACQUIRE | WF_RELEASE},
      {"nc", WF_NON_COHERENT},
      {"cv", WF_STRONG},
      {"trans", WF_TRANSPOSED},
      {"cta.group.2", WF_PAIR},
      {"cg2", WF_PAIR},
      {"drop", WF_DROPS},
      {"parity", WF_PARITY},
      {"reduce", WF_COMBINES},
      {"aligned", WF_ALIGNED},
      {"bar", WF_ALIGNED},
  };
  uint32_t flags = instruction->repeats ? WF_BLOCKS : 0;
  for (unsigned i = 0; i < WF_COUNT_OF(QUALIFIERS); ++i)
    if (wf_has_word(instruction, QUALIFIERS[i].words)) flags |= QUALIFIERS[i].flags;
  bool shared = wf_has_word(instruction, "shared"), global = wf_has_word(instruction, "global");
  return flags | (shared == global ? 0 : shared ? WF_SHARED_ONLY : WF_GLOBAL_ONLY);
}

wf_op *wf_build_operation(wf_builder *builder, wf_instruction *instruction, const wf_operation *row,
                          wf_op *const roles[WF_ROLES]) {
  bool has_value = instruction->result_count && !wf_is_access(row->code);
  wf_op *op = wf_build_effect(builder, row->code, has_value ? instruction->result_bits : 0);
  op->variant = row->variant;
  op->flags |= row->flags | wf_qualifier_flags(instruction);
  for (unsigned i = 0; i < WF_ROLES; ++i) op->args[i] = roles[i];
  if (has_value) wf_set_result(instruction, 0, op);
  return op;
}

// In `ld.shared::cta` the word is no scope, but then the memory is no other block's either.
static void note_scope(const wf_instruction *instruction, wf_op *op) {
  if (op->code != WF_OP_FENCE && !wf_is_plain_access(op->code)) return;
  op->bypasses_cache = op->code == WF_OP_LOAD && wf_has_word(instruction, "cg");
  if (wf_has_word(instruction, "cta")) op->reach = WF_REACH_BLOCK;
  if (wf_has_word(instruction, "cluster")) op->reach = WF_REACH_CLUSTER;
  if (wf_has_word(instruction, "sys")) op->reach = WF_REACH_SYSTEM;
}

bool wf_lower_operation(wf_builder *builder, wf_instruction *instruction, const wf_operation *row) {
  wf_op *roles[WF_ROLES] = {0};
  const char *letters =
      instruction->is_intrinsic && row->intrinsic_roles ? row->intrinsic_roles : row->ptx_roles;
  if (!sort_operands(builder, instruction, letters, roles)) return false;
  uint32_t first = builder->block->ops.count;
  if (row->lower && !row->lower(builder, instruction, row, roles)) return false;
  if (!row->lower) wf_build_operation(builder, instruction, row, roles);
  for (uint32_t i = first; i < builder->block->ops.count; ++i)
    note_scope(instruction, builder->block->ops.at[i]);
  return true;
}
