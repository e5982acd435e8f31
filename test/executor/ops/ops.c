#include "ops/ops.h"

#include <string.h>

static void improve_match(const ex_opcode *table, const char *mnemonic, const ex_opcode **best) {
  for (; table->name; ++table) {
    const size_t length = strlen(table->name);
    if (strncmp(table->name, mnemonic, length) != 0 || (mnemonic[length] && mnemonic[length] != '.'))
      continue;
    if (!*best || length > strlen((*best)->name)) *best = table;
  }
}

const ex_opcode *ex_find_opcode(const char *mnemonic, bool floating) {
  const ex_opcode *const tables[] = {floating ? EX_FLOAT_OPS : EX_INTEGER_OPS,
                                     EX_BIT_OPS,
                                     EX_CONTROL_OPS,
                                     EX_MEMORY_OPS,
                                     EX_WARP_OPS,
                                     EX_BARRIER_OPS,
                                     EX_MBARRIER_OPS,
                                     EX_COPY_OPS,
                                     EX_MATRIX_OPS,
                                     EX_TMEM_OPS};
  const ex_opcode *best = NULL;
  for (size_t i = 0; i < EX_LENGTH(tables); ++i) improve_match(tables[i], mnemonic, &best);
  return best;
}

void ex_meet_whole_warp(ex_thread *thread) { ex_meet(thread, UINT32_MAX); }
void ex_meet_by_last_operand(ex_thread *thread) {
  ex_meet(thread, ex_u32(thread, thread->now->operands.size - 1));
}

void ex_require_full_warp(ex_warp *warp, uint32_t lanes) {
  if (lanes != UINT32_MAX)
    ex_stop(ex_leader(warp, lanes), EX_BARRIER, "needs all 32 lanes, but some have exited");
}

void ex_try_again(const ex_warp *warp, uint32_t lanes) {
  for (uint32_t rest = lanes; rest; rest &= rest - 1) {
    ex_thread *thread = ex_leader(warp, rest);
    thread->next = thread->now;
    thread->yields = true;
  }
}
