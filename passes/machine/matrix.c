// The bytes that matrix instructions touch, in shared memory and in tensor memory.
#include "machine/machine.h"

enum {
  CORE_ROWS = 8,   // of a core matrix
  CORE_BYTES = 16, // in each of its rows
  K_BYTES = 32,    // of each row of an operand that one MMA consumes
  ROW_LANES = 16,
  MIN_COLUMNS = 32,
  MAX_ALLOCATIONS = WF_TENSOR_COLUMNS / MIN_COLUMNS,
};

// Lane 8m + r gives the address of row r of matrix m, but other lanes move that row's bytes.
static void step_lane_matrix(wf_machine *m, const wf_op *op, wf_threads threads, uint32_t flags) {
  const wf_op *pointer = op->args[WF_ADDRESS];
  const wf_register rows = m->registers[pointer->id];
  bool transposed = op->flags & WF_TRANSPOSED;
  for (uint32_t part = 0; part < op->variant * (transposed ? 2U : 1U); ++part) {
    uint64_t *restrict addresses = m->buffer;
    uint32_t givers[WF_WARP_SIZE], shifts[WF_WARP_SIZE];
    for (uint32_t lane = 0; lane < WF_WARP_SIZE; ++lane) {
      givers[lane] =
          transposed ? part / 2 * CORE_ROWS + lane % 4 * 2 + part % 2 : part * CORE_ROWS + lane / 4;
      shifts[lane] = transposed ? lane / 4 * 2 : lane % 4 * 4;
    }
    for (uint32_t i = 0; i < threads.count; ++i) {
      const uint32_t lane = threads.at[i] % WF_WARP_SIZE;
      addresses[i] =
          (rows.varies ? rows.lanes[threads.at[i] - lane + givers[lane]] : rows.scalar) + shifts[lane];
    }
    wf_record(m, op, threads,
              (wf_request){
                  .pointer = pointer, .addresses = m->buffer, .bytes = transposed ? 2 : 4, .flags = flags});
  }
}

static void step_warp_matrix(wf_machine *m, const wf_op *op, wf_threads threads, uint32_t flags) {
  const wf_op *pointer = op->args[WF_ADDRESS];
  for (uint32_t giver = 0; giver < op->variant * (uint32_t)CORE_ROWS; ++giver) {
    for (uint32_t i = 0; i < threads.count; ++i)
      m->buffer[i] = wf_get(m, pointer, threads.at[i] / WF_WARP_SIZE * WF_WARP_SIZE + giver);
    wf_record(m, op, threads,
              (wf_request){.pointer = pointer, .addresses = m->buffer, .bytes = CORE_BYTES, .flags = flags});
  }
}

void wf_step_matrix(wf_machine *m, const wf_op *op, wf_threads threads) {
  uint32_t flags = op->flags & WF_WRITES ? WF_EVENT_WRITES : 0;
  if (op->code == WF_OP_MATRIX) {
    (op->flags & WF_WHOLE ? step_warp_matrix : step_lane_matrix)(m, op, threads, flags);
    return;
  }
  uint64_t pitch = wf_get(m, op->args[WF_COUNT], threads.at[0]);
  wf_record(m, op, threads,
            (wf_request){.pointer = op->args[WF_ADDRESS],
                         .bytes = op->number,
                         .rows = op->variant,
                         .pitch = pitch,
                         .flags = flags});
}

// Reads what a matrix descriptor describes. Within a swizzled row the whole row counts.
static void read_operand(wf_machine *m, const wf_op *op, wf_threads threads, const wf_op *descriptor,
                         uint64_t rows, uint64_t k_bytes, bool transposed, uint32_t block) {
  static const uint64_t SWIZZLE_BYTES[8] = {0, 128, 128, 0, 64, 0, 32, 0};
  uint64_t fields = wf_get(m, descriptor, threads.at[0]), swizzle = SWIZZLE_BYTES[fields >> 61];
  uint64_t leading = (fields >> 16 & 0x3FFF) << 4, stride = (fields >> 32 & 0x3FFF) << 4;
  uint64_t width = swizzle ? swizzle : CORE_BYTES,
           element = op->code == WF_OP_MMA ? op->number & WF_MMA_ELEMENT_BYTES : 1;
  uint64_t k_steps = transposed ? k_bytes / element / CORE_ROWS : swizzle ? 1 : k_bytes / CORE_BYTES;
  wf_request request = {.addresses = m->buffer,
                        .bytes = CORE_ROWS * width,
                        .rows = transposed ? rows * element / width : rows / CORE_ROWS,
                        .pitch = transposed && swizzle ? leading : stride};
  for (uint64_t k = 0; k < k_steps; ++k) {
    for (uint32_t i = 0; i < threads.count; ++i) {
      uint64_t start = ((wf_get(m, descriptor, threads.at[i]) & 0x3FFF) << 4) / width * width;
      m->buffer[i] = wf_in_block(m, WF_SHARED_WINDOW + start + k * (swizzle ? stride : leading), block);
    }
    wf_record(m, op, threads, request);
  }
}

typedef struct allocation {
  uint32_t first, columns;
  const wf_op *op; // null for a free entry
} allocation;

struct wf_tensor_state {
  allocation allocations[MAX_ALLOCATIONS];
  bool relinquished, ever_allocated;
};

static struct wf_tensor_state *tensor_of(wf_machine *m, uint32_t block) {
  if (!m->tensor) m->tensor = WF_NEW_ARRAY(m->arena, struct wf_tensor_state, m->blocks);
  return &m->tensor[block];
}

static allocation *allocation_at(struct wf_tensor_state *state, uint64_t column) {
  for (allocation *at = state->allocations; at < state->allocations + MAX_ALLOCATIONS; ++at)
    if (at->op && column - at->first < at->columns) return at;
  return NULL;
}

typedef struct tensor_area {
  uint32_t block;
  uint64_t first_row, rows, column, columns;
  bool alternates; // only every other row
} tensor_area;

static void touch(wf_machine *m, const wf_op *op, wf_threads threads, tensor_area area, uint32_t flags) {
  struct wf_tensor_state *state = tensor_of(m, area.block);
  const allocation *owner = allocation_at(state, area.column);
  const wf_op *start = op->args[op->code == WF_OP_MMA && !(flags & WF_EVENT_WRITES) ? WF_SOURCE : WF_ADDRESS];
  bool certain = state->ever_allocated && !wf_raw(m, start) &&
                 !((wf_depends(m->facts, start) | wf_control_of(m->facts, op)) & WF_ON_ARGUMENT);
  bool any_live = allocation_at(state, 0) != NULL;
  if (certain && op->code != WF_OP_TENSOR_FREE &&
      (owner ? !allocation_at(state, area.column + area.columns - 1) : any_live))
    wf_add_fault(m, op,
                 wf_format(m->arena, "tensor-memory columns %u to %u reach past the allocation",
                           (unsigned)area.column, (unsigned)(area.column + area.columns - 1)));
  if (area.column >= WF_TENSOR_COLUMNS) return;
  uint64_t address = m->program->tensor_memory->base + ((uint64_t)area.block << 32) +
                     area.first_row * WF_TENSOR_COLUMNS + area.column;
  for (uint32_t i = 0; i < threads.count; ++i) m->buffer[i] = address;
  wf_record(m, op, threads,
            (wf_request){.addresses = m->buffer,
                         .bytes = WF_MIN(area.columns, WF_TENSOR_COLUMNS - area.column),
                         .rows = area.rows,
                         .pitch = area.alternates ? 2 * WF_TENSOR_COLUMNS : WF_TENSOR_COLUMNS,
                         .flags = flags});
}

static tensor_area all_lanes(uint32_t block, uint64_t address, uint64_t columns) {
  return (tensor_area){block, 0, WF_TENSOR_ROWS, address & UINT16_MAX, columns, false};
}

// A warp reaches only its own quarter of the lanes.
static void move(wf_machine *m, const wf_op *op, wf_threads warp, uint32_t block) {
  uint64_t address = wf_get(m, op->args[WF_ADDRESS], warp.at[0]),
           rows = WF_MIN(op->args[WF_COUNT]->number / ROW_LANES, 2);
  uint64_t row = warp.at[0] / WF_WARP_SIZE % 4 * 2ULL + (rows == 1 ? (address >> 16) / ROW_LANES % 2 : 0);
  touch(m, op, warp, (tensor_area){block, row, rows, address & UINT16_MAX, op->number, false},
        op->flags & WF_WRITES ? WF_EVENT_WRITES : 0);
}

// How one block's share of a product lies in tensor memory (the manual's "Data Path Layout Organization"):
//   128 rows                              a row to a lane
//   64 or 32 rows, .ws or a dense pair    folded onto all lanes, in a half or a quarter of the columns
//   64 rows otherwise                     lanes 0-15, or 16-31, of each warp's 32
typedef struct product {
  uint64_t descriptor;
  uint64_t rows, columns; // M for one block, and N
  uint64_t folds;
  bool half_lanes;
} product;

static product product_of(const wf_op *op, uint64_t descriptor) {
  product p = {descriptor, (descriptor >> WF_MMA_M_SHIFT & 31) * 16, (descriptor >> WF_MMA_N_SHIFT & 63) * 8,
               1, false};
  if (op->flags & WF_PAIR) p.rows /= 2;
  if (p.rows != 64 && p.rows != 32) return p;
  bool dense_pair = op->flags & WF_PAIR && !(op->number & WF_MMA_SPARSE);
  if (dense_pair || op->number & WF_MMA_WEIGHT_STATIONARY)
    p.folds = 128 / p.rows;
  else
    p.half_lanes = true;
  return p;
}

static tensor_area lanes_of(const product *p, uint32_t block, uint64_t address, uint64_t columns) {
  if (!p->half_lanes) return all_lanes(block, address, columns);
  return (tensor_area){
      block, (address >> 16) / ROW_LANES % 2, WF_TENSOR_ROWS / 2, address & UINT16_MAX, columns, true};
}

// What an MMA reads from tensor memory at `address`. A column holds the scale factors of 32 rows of A, or of
// 32 columns of B.
static tensor_area tensor_operand(const wf_op *op, const product *p, uint32_t block, uint64_t address) {
  if (op->number & WF_MMA_SCALES_OF_A) return all_lanes(block, address, WF_MAX(p->rows / WF_WARP_SIZE, 1));
  if (op->number & WF_MMA_SCALES_OF_B)
    return all_lanes(block, address, WF_MAX(p->columns / p->folds / WF_WARP_SIZE, 1));
  if (!(op->number & WF_MMA_METADATA)) return lanes_of(p, block, address, K_BYTES / 4);
  // For the wider types, the descriptor's lowest bit selects one of two columns.
  if ((op->number & WF_MMA_ELEMENT_BYTES) > 1) return lanes_of(p, block, address + (p->descriptor & 1), 1);
  return lanes_of(p, block, address, 2);
}

// In a pair, each block holds half the rows of both operands. A sparse A goes with twice as much of B.
static void multiply(wf_machine *m, const wf_op *op, wf_threads threads, uint32_t block) {
  const product p = product_of(op, wf_get(m, op->args[WF_COUNT], threads.at[0]));
  const wf_op *a = op->args[WF_SOURCE], *b = op->args[WF_VALUE], *sums = op->args[WF_ADDRESS];
  if (op->flags & WF_FROM_TENSOR)
    touch(m, op, threads, tensor_operand(op, &p, block, wf_get(m, a, threads.at[0])), 0);
  else if (a)
    read_operand(m, op, threads, a, p.rows, K_BYTES, p.descriptor >> WF_MMA_A_TRANSPOSED & 1, block);
  if (b)
    read_operand(m, op, threads, b, op->flags & WF_PAIR ? p.columns / 2 : p.columns,
                 op->number & WF_MMA_SPARSE ? 2 * K_BYTES : K_BYTES, p.descriptor >> WF_MMA_B_TRANSPOSED & 1,
                 block);
  if (sums && p.columns)
    touch(m, op, threads, lanes_of(&p, block, wf_get(m, sums, threads.at[0]), p.columns / p.folds),
          WF_EVENT_WRITES);
}

static void allocate(wf_machine *m, const wf_op *op, wf_threads warp, uint32_t block) {
  struct wf_tensor_state *state = tensor_of(m, block);
  uint32_t columns = (uint32_t)wf_get(m, op->args[WF_COUNT], warp.at[0]), first = 0;
  if (wf_depends(m->facts, op->args[WF_COUNT]) & WF_ON_INPUT) columns = WF_TENSOR_COLUMNS;
  if (state->relinquished)
    wf_add_fault(m, op, "tcgen05.alloc comes after the permit to allocate was given up");
  columns = WF_MAX(columns, MIN_COLUMNS);
  while (first < WF_TENSOR_COLUMNS && allocation_at(state, first)) first += columns;
  if (first < WF_TENSOR_COLUMNS) state->allocations[first / MIN_COLUMNS] = (allocation){first, columns, op};
  state->ever_allocated = true;
  const wf_op *slot = op->args[WF_ADDRESS];
  wf_record(m, op, warp, (wf_request){.pointer = slot, .bytes = 4, .flags = WF_EVENT_WRITES});
  wf_write_contents(m, wf_locate(m, slot, wf_get(m, slot, warp.at[0]), warp.at[0]), warp.at[0], 4, first, 0);
  wf_meet_warps(m, warp);
}

static void step_in_block(wf_machine *m, const wf_op *op, wf_threads threads, uint32_t block) {
  uint64_t address = wf_get_or(m, op->args[WF_ADDRESS], threads.at[0], 0);
  if (op->code == WF_OP_MMA) multiply(m, op, threads, block);
  if (op->code == WF_OP_TENSOR_COPY && op->args[WF_SOURCE])
    read_operand(m, op, threads, op->args[WF_SOURCE], op->args[WF_COUNT]->number, 4 * op->number, false,
                 block);
  if (op->code == WF_OP_MMA) return;
  uint64_t columns =
      op->code == WF_OP_TENSOR_FREE ? wf_get(m, op->args[WF_COUNT], threads.at[0]) & UINT16_MAX : op->number;
  touch(m, op, threads, all_lanes(block, address, columns), WF_EVENT_WRITES);
}

static void step_agent(wf_machine *m, const wf_op *op, wf_threads agent) {
  uint32_t block = agent.at[0] / m->stride;
  switch (op->code) {
  case WF_OP_TENSOR_MOVE: move(m, op, agent, block); return;
  case WF_OP_TENSOR_ALLOCATE: allocate(m, op, agent, block); return;
  case WF_OP_TENSOR_RELINQUISH: tensor_of(m, block)->relinquished = true; return;
  default: break;
  }
  step_in_block(m, op, agent, block);
  if (op->flags & WF_PAIR && (block ^ 1) >= m->blocks) wf_end(m, WF_END_RANK, block ^ 1);
  if (op->flags & WF_PAIR && (block ^ 1) < m->blocks) step_in_block(m, op, agent, block ^ 1);
  if (op->code != WF_OP_TENSOR_FREE) return;
  allocation *freed =
      allocation_at(tensor_of(m, block), wf_get(m, op->args[WF_ADDRESS], agent.at[0]) & UINT16_MAX);
  // A base that was read too early is unknown; it still frees something.
  if (!freed) freed = allocation_at(tensor_of(m, block), 0);
  if (freed) freed->op = NULL;
}

void wf_step_tensor(wf_machine *m, const wf_op *op, wf_threads threads) {
  uint32_t size = op->code == WF_OP_MMA && op->variant == WF_QUEUE_WGMMA ? WF_WARPGROUP_SIZE : WF_WARP_SIZE;
  for (uint32_t begin = 0, end = 0; begin < threads.count; begin = end) {
    while (end < threads.count && threads.at[end] / size == threads.at[begin] / size) ++end;
    step_agent(m, op, (wf_threads){threads.at + begin, end - begin});
  }
}

void wf_check_tensor_leaks(wf_machine *m) {
  for (uint32_t i = 0; m->tensor && i < m->blocks * MAX_ALLOCATIONS; ++i) {
    const wf_op *op = m->tensor[i / MAX_ALLOCATIONS].allocations[i % MAX_ALLOCATIONS].op;
    if (op)
      wf_add_fault(m, op, "the tensor memory allocated here is not freed on a path to the kernel's exit");
  }
}
