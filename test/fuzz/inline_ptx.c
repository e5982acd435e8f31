// A libFuzzer target: reads any text as an inline-asm block, lowers it, and checks the operations that
// result.
#include "import/ptx/inline_ptx.h"

#include "bridge/diagnostics.h"

#include <stdio.h>

enum { OUTPUTS = 2, INPUTS = 6 };
static const char CONSTRAINTS[] = "=r,=l,r,l,r,n,h,0,~{memory}";

// The one bridge function that these parts of the model link against.
void wf_print(const char *text) { fputs(text, stderr); }

static void require(bool holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "%s\n", what);
  abort();
}

static void check_operation(const wf_op *op) {
  require(op->block, "an operation is in no block");
  require(!op->guard || op->guard->bits, "a guard has no value");
  for (int role = 0; role < WF_ROLES; ++role)
    require(!op->args[role] || op->args[role]->bits, "an operand has no value");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) { // NOLINT(misc-use-internal-linkage)
  wf_arena arena = {0};
  wf_block block = {0};
  wf_program program = {.arena = &arena};
  WF_PUSH(&arena, program.blocks, &block);
  wf_builder builder = {.program = &program, .block = &block, .place_is_open = true};

  wf_op *thread = wf_build(&builder, WF_OP_ARBITRARY, 32), *outputs[OUTPUTS] = {0};
  wf_op *shared = wf_build_object(&builder, wf_add_object(&arena, &program.objects, WF_SPACE_SHARED, "tile"));
  wf_op *global = wf_build_object(&builder, wf_add_object(&arena, &program.objects, WF_SPACE_GLOBAL, "data"));
  wf_op *const inputs[INPUTS] = {
      wf_build_resize(&builder, shared, 32, false), global, thread, wf_build_constant(&builder, 32, 16),
      wf_build_constant(&builder, 16, 3),           thread};
  wf_lower_inline_ptx(&builder, &(wf_asm_block){.text = (const char *)data,
                                                .text_length = size,
                                                .constraints = CONSTRAINTS,
                                                .constraints_length = sizeof CONSTRAINTS - 1,
                                                .inputs = inputs,
                                                .input_count = INPUTS,
                                                .outputs = outputs,
                                                .output_count = OUTPUTS});
  WF_EACH (op, program.ops) check_operation(*op);
  wf_arena_free(&arena);
  return 0;
}
