#include "import/known_launches.h"

#include "ir/llvm.h"
#include "support/math.h"

// With more launches than this, their arguments are sampled.
enum { MAX_FIXING_LAUNCHES = 4 };

const wf_known_argument *wf_known_argument_of(const wf_program *program, const wf_known_launch *launch,
                                              const wf_op *argument) {
  const wf_object *holder = wf_object_at(&program->objects, argument->number);
  if (!holder || holder->base != argument->number) return NULL;
  WF_EACH (known, launch->arguments)
    if (known->index < LLVMCountParams(program->kernel) &&
        LLVMGetParam(program->kernel, known->index) == holder->value)
      return known;
  return NULL;
}

static bool is_possible(const wf_program *program, const wf_known_launch *launch) {
  const unsigned *stated = program->annotations.block;
  uint64_t threads = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (stated[0] && launch->block[axis] && launch->block[axis] != stated[axis]) return false;
    threads = WF_MIN(threads * WF_MAX(launch->block[axis], 1), UINT32_MAX);
  }
  return threads <= wf_max_threads(program);
}

static void take_as_facts(wf_annotations *stated) {
  bool agree = true;
  unsigned most = 0;
  WF_EACH (launch, stated->launches) {
    if (!wf_volume(launch->block)) return;
    agree &= memcmp(launch->block, stated->launches.at[0].block, sizeof launch->block) == 0;
    most = WF_MAX(most, wf_volume(launch->block));
  }
  stated->max_threads = most;
  if (agree) memcpy(stated->block, stated->launches.at[0].block, sizeof stated->block);
}

// The loops of a pipeline must run to their end, which takes sizes that a sample may choose.
static bool has_pipeline(const wf_program *program) {
  WF_EACH (op, program->ops)
    if (wf_is_mbarrier_operation((*op)->code) ||
        ((*op)->code == WF_OP_BARRIER && (*op)->args[WF_COUNT] && (*op)->block->loop))
      return true;
  return false;
}

void wf_adopt_known_launches(wf_program *program) {
  wf_annotations *stated = &program->annotations;
  uint32_t kept = 0;
  WF_EACH (launch, stated->launches)
    if (is_possible(program, launch)) stated->launches.at[kept++] = *launch;
  stated->launches.count = kept;
  if (kept && stated->has_no_other_launch) take_as_facts(stated);
  if (!kept || kept > MAX_FIXING_LAUNCHES || has_pipeline(program)) return;

  WF_EACH (op, program->blocks.at[0]->ops) {
    (*op)->is_fixed = (*op)->code == WF_OP_ARGUMENT;
    WF_EACH (launch, stated->launches)
      (*op)->is_fixed = (*op)->is_fixed && wf_known_argument_of(program, launch, *op);
  }
}
