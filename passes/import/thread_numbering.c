// Polynomial normal forms. Sums and products of threadIdx and blockDim are expanded, so that
//
//   x + blockDim.x * (y + blockDim.y * z)   and   z * blockDim.x * blockDim.y + y * blockDim.x + x
//
// compare equal. A monomial is a set of the six registers, and a polynomial a set of monomials; one with a
// square or a coefficient numbers no threads, and is zero here.
#include "import/thread_numbering.h"

typedef uint64_t polynomial;

enum {
  X = 1 << WF_THREAD_X,
  Y = 1 << WF_THREAD_Y,
  Z = 1 << WF_THREAD_Z,
  WIDTH = 1 << WF_BLOCK_SIZE_X,
  HEIGHT = 1 << WF_BLOCK_SIZE_Y,
};

static polynomial monomial(unsigned registers) { return 1ULL << registers; }

static polynomial sum(polynomial a, polynomial b) { return a && b && !(a & b) ? a | b : 0; }

static polynomial product(polynomial a, polynomial b) {
  polynomial result = 0;
  for (; a; a &= a - 1)
    for (polynomial rest = b; rest; rest &= rest - 1) {
      unsigned left = (unsigned)__builtin_ctzll(a), right = (unsigned)__builtin_ctzll(rest);
      if (left & right || result & monomial(left | right)) return 0;
      result |= monomial(left | right);
    }
  return result;
}

static polynomial expand(const polynomial *known, const wf_op *op) {
  if (op->bits < 32) return 0;
  switch (op->code) {
  case WF_OP_SPECIAL: return op->variant <= WF_BLOCK_SIZE_Z ? monomial(1U << op->variant) : 0;
  case WF_OP_ZEXT:
  case WF_OP_SEXT: return known[op->args[0]->id];
  case WF_OP_ADD: return sum(known[op->args[0]->id], known[op->args[1]->id]);
  case WF_OP_MUL: return product(known[op->args[0]->id], known[op->args[1]->id]);
  default: return 0;
  }
}

void wf_mark_thread_numbers(const wf_program *program) {
  if (!wf_reads_special(program, WF_THREAD_Y)) return;
  polynomial number = monomial(X) | monomial(Y | WIDTH);
  if (wf_reads_special(program, WF_THREAD_Z)) number |= monomial(Z | WIDTH | HEIGHT);

  wf_arena arena = {0};
  polynomial *known = WF_NEW_ARRAY(&arena, polynomial, program->ops.count);
  WF_EACH (block, program->blocks)
    WF_EACH (op, (*block)->ops) {
      known[(*op)->id] = expand(known, *op);
      (*op)->is_thread_number = known[(*op)->id] == number;
    }
  wf_arena_free(&arena);
}
