// Orders the blocks as the source reads, with each loop's blocks together, and translates them. A path that
// can only trap is dropped, and the branch to it becomes an assumption.
#include "import/lower.h"

#include "bridge/ir.h"
#include "import/known_launches.h"
#include "import/loaded_pointers.h"
#include "import/thread_numbering.h"
#include "import/translator.h"
#include "ir/llvm.h"
#include "ir/verifier.h"

#include <llvm-c/DebugInfo.h>

typedef struct node node;
typedef WF_VEC(node *) nodes;

struct node {
  LLVMBasicBlockRef source;
  node *header;  // of the innermost loop
  nodes members; // of a header: its loop's other blocks and inner headers
  bool traps;
  wf_block *block;
};

typedef struct lowering {
  wf_translator translator;
  wf_program *program;
  wf_map by_source;
  nodes all, outermost, ordered;
} lowering;

static node *node_of(const lowering *self, LLVMBasicBlockRef block) {
  return wf_map_find(&self->by_source, block);
}

static void visit(void *context, LLVMBasicBlockRef block, LLVMBasicBlockRef header, LLVMBasicBlockRef outer) {
  lowering *self = context;
  wf_arena *arena = self->program->arena;
  node *added = WF_NEW(arena, node);
  wf_map_link(arena, &self->by_source, block, added);
  added->source = block;
  added->header = node_of(self, header);
  node *owner = added->header == added ? node_of(self, outer) : added->header;
  nodes *siblings = owner ? &owner->members : &self->outermost;
  WF_PUSH(arena, *siblings, added);
  WF_PUSH(arena, self->all, added);
}

// Whether a block holds this instruction, as an intrinsic or as an asm statement of its own.
static bool holds_instruction(LLVMBasicBlockRef block, const char *mnemonic, const char *intrinsic) {
  WF_EACH_INSTRUCTION (instruction, block) {
    LLVMValueRef callee = LLVMIsACallInst(instruction) ? LLVMGetCalledValue(instruction) : NULL;
    size_t length = 0;
    const char *text = LLVMIsAInlineAsm(callee) ? LLVMGetInlineAsmAsmString(callee, &length) : "";
    if (wf_starts_with(text + strspn(text, " \t\n"), mnemonic) ||
        (callee && strcmp(wf_name_of(callee), intrinsic) == 0))
      return true;
  }
  return false;
}

// `asm("trap;")` seems to go on. Only a lone arm is dropped for it, so that all other blocks stay reachable.
static bool is_lone_arm(const lowering *self, const node *arm) {
  LLVMValueRef end = LLVMGetBasicBlockTerminator(arm->source);
  LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(arm->source));
  if (LLVMGetNumSuccessors(end) != 1 || !use || LLVMGetNextUse(use) ||
      LLVMGetNumSuccessors(LLVMGetUser(use)) != 2)
    return false;
  LLVMBasicBlockRef other =
      LLVMGetSuccessor(LLVMGetUser(use), LLVMGetSuccessor(LLVMGetUser(use), 0) == arm->source);
  LLVMValueRef other_end = LLVMGetBasicBlockTerminator(other);
  return LLVMGetNumSuccessors(other_end) == 1 && LLVMGetSuccessor(other_end, 0) == LLVMGetSuccessor(end, 0) &&
         !node_of(self, other)->traps && !holds_instruction(other, "trap", "llvm.trap");
}

static void find_traps(const lowering *self) {
  for (uint32_t i = self->all.count; i-- > 0;) {
    node *at = self->all.at[i];
    LLVMValueRef end = LLVMGetBasicBlockTerminator(at->source);
    at->traps = LLVMGetNumSuccessors(end) ||
                (LLVMIsAUnreachableInst(end) && !holds_instruction(at->source, "exit", "llvm.nvvm.exit"));
    for (unsigned k = 0; k < LLVMGetNumSuccessors(end); ++k)
      at->traps &= node_of(self, LLVMGetSuccessor(end, k))->traps;
    at->traps |= holds_instruction(at->source, "trap", "llvm.trap") && is_lone_arm(self, at);
  }
  if (self->all.at[0]->traps)
    WF_EACH (at, self->all) (*at)->traps = false;
}

static wf_block *add_block(wf_program *program, wf_loop *loop) {
  wf_block *block = WF_NEW(program->arena, wf_block);
  block->index = program->blocks.count;
  block->loop = loop;
  WF_PUSH(program->arena, program->blocks, block);
  return block;
}

static void place(lowering *self, const nodes *list, wf_loop *outer) {
  wf_program *program = self->program;
  WF_EACH (entry, *list) {
    node *at = *entry;
    if (at->traps) continue;
    at->block = add_block(program, outer);
    WF_PUSH(program->arena, self->ordered, at);
    if (at->header != at) continue;
    wf_loop *loop = at->block->loop = WF_NEW(program->arena, wf_loop);
    *loop = (wf_loop){program->loops.count, wf_loop_depth(outer) + 1, outer, at->block, NULL};
    WF_PUSH(program->arena, program->loops, loop);
    place(self, &at->members, loop);
    loop->last = WF_LAST(program->blocks);
  }
}

static void connect(wf_program *program, wf_block *from, wf_block *to) {
  WF_PUSH(program->arena, from->successors, to);
  WF_PUSH(program->arena, to->predecessors, from);
}

// A two-way branch lists its false successor first, so that the condition is the successor's index.
static unsigned successor_at(LLVMValueRef terminator, unsigned position) {
  return LLVMIsABranchInst(terminator) ? LLVMGetNumSuccessors(terminator) - 1 - position : position;
}

// Marks the start of a branch's successor as a place, if the user's branch has the same edge.
static void add_edge_place(lowering *self, LLVMValueRef terminator, unsigned successor, wf_block *to) {
  wf_builder *builder = &self->translator.builder;
  builder->tag = LLVMInstructionGetDebugLoc(terminator);
  LLVMValueRef original = wf_tagged_instruction(self->program->workshop, builder->tag);
  if (!original || !LLVMIsATerminatorInst(original) ||
      LLVMGetNumSuccessors(original) != LLVMGetNumSuccessors(terminator))
    return;
  builder->block = to;
  wf_op *edge = wf_build(builder, WF_OP_EDGE, 0);
  edge->flags = WF_PLACE;
  // The inliner turns a switch with one case into a branch, with the case first.
  edge->number =
      LLVMGetInstructionOpcode(original) == LLVMGetInstructionOpcode(terminator) ? successor : !successor;
}

static void connect_blocks(lowering *self) {
  connect(self->program, self->program->blocks.at[0], self->ordered.at[0]->block);
  WF_EACH (from, self->ordered) {
    LLVMValueRef end = LLVMGetBasicBlockTerminator((*from)->source);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(end); ++i) {
      wf_block *to = node_of(self, LLVMGetSuccessor(end, successor_at(end, i)))->block;
      if (to) connect(self->program, (*from)->block, to);
      if (to && LLVMGetNumSuccessors(end) > 1) add_edge_place(self, end, successor_at(end, i), to);
    }
  }
}

static wf_op *switch_index(lowering *self, LLVMValueRef terminator) {
  wf_builder *builder = &self->translator.builder;
  wf_op *value = wf_scalar_of(&self->translator, LLVMGetOperand(terminator, 0));
  wf_op *index = wf_build_constant(builder, 32, 0);
  for (unsigned i = 0, kept = 0; i < LLVMGetNumSuccessors(terminator); ++i) {
    if (node_of(self, LLVMGetSuccessor(terminator, i))->traps) continue;
    if (kept++ == 0) continue;
    wf_op *label = wf_scalar_of(&self->translator, LLVMGetSwitchCaseValue(terminator, i));
    index = wf_build_select(builder, wf_build_binary(builder, WF_OP_EQ, value, label),
                            wf_build_constant(builder, 32, kept - 1), index);
  }
  return index;
}

static void translate_terminator(lowering *self, LLVMValueRef terminator) {
  wf_builder *builder = &self->translator.builder;
  uint32_t successors = builder->block->successors.count;
  wf_op *index = successors > 1 && LLVMIsASwitchInst(terminator) ? switch_index(self, terminator) : NULL;
  if (LLVMIsABranchInst(terminator) && LLVMIsConditional(terminator)) {
    index = wf_scalar_of(&self->translator, LLVMGetCondition(terminator));
    if (successors == 1) {
      wf_op *holds =
          node_of(self, LLVMGetSuccessor(terminator, 0))->traps ? wf_build_not(builder, index) : index;
      wf_build(builder, WF_OP_ASSUME, 0)->args[WF_VALUE] = holds;
      index = NULL;
    }
  }
  wf_build_effect(builder, successors ? WF_OP_BRANCH : WF_OP_RETURN, 0)->args[WF_VALUE] = index;
}

static void define_phi(lowering *self, LLVMValueRef phi) {
  wf_block *block = self->translator.builder.block;
  wf_scalars *result = wf_define(&self->translator, phi);
  for (uint32_t i = 0; i < result->count; ++i) {
    wf_op *op =
        wf_new_op(self->program, WF_OP_PHI, wf_fields_of(&self->translator, LLVMTypeOf(phi))->at[i].bits);
    op->block = block;
    op->instruction = phi;
    op->incoming = WF_NEW_ARRAY(self->program->arena, wf_op *, block->predecessors.count);
    WF_PUSH(self->program->arena, block->phis, op);
    result->at[i] = op;
  }
}

static void translate_block(lowering *self, const node *at) {
  wf_builder *builder = &self->translator.builder;
  builder->block = at->block;
  LLVMMetadataRef previous = NULL;
  WF_EACH_INSTRUCTION (instruction, at->source) {
    builder->instruction = instruction;
    builder->tag = LLVMInstructionGetDebugLoc(instruction);
    // SROA splits one copy into several accesses, of which only the first stands where the user's did.
    builder->place_is_open = builder->tag && builder->tag != previous;
    if (LLVMIsAPHINode(instruction))
      define_phi(self, instruction);
    else if (LLVMIsATerminatorInst(instruction))
      translate_terminator(self, instruction);
    else
      wf_translate_instruction(&self->translator, instruction);
    if (builder->tag && !builder->place_is_open) previous = builder->tag;
  }
}

static void fill_phis(lowering *self, const node *at) {
  for (LLVMValueRef phi = LLVMGetFirstInstruction(at->source); LLVMIsAPHINode(phi);
       phi = LLVMGetNextInstruction(phi))
    for (unsigned i = 0; i < LLVMCountIncoming(phi); ++i) {
      const wf_block *from = node_of(self, LLVMGetIncomingBlock(phi, i))->block;
      if (!from) continue;
      uint32_t position = wf_predecessor_index(at->block, from);
      const wf_scalars *value = wf_scalars_of(&self->translator, LLVMGetIncomingValue(phi, i));
      const wf_scalars *result = wf_scalars_of(&self->translator, phi);
      for (uint32_t k = 0; k < result->count; ++k) result->at[k]->incoming[position] = value->at[k];
    }
}

static void number_ops(const wf_program *program) {
  uint32_t order = 0;
  WF_EACH (block, program->blocks) {
    WF_EACH (op, (*block)->phis) (*op)->order = order++;
    WF_EACH (op, (*block)->ops) (*op)->order = order++;
  }
}

static bool has_plain_terminators(const lowering *self) {
  WF_EACH (at, self->all) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(LLVMGetBasicBlockTerminator((*at)->source));
    if (opcode != LLVMBr && opcode != LLVMSwitch && opcode != LLVMRet && opcode != LLVMUnreachable)
      return false;
  }
  return true;
}

static void translate(lowering *self) {
  wf_program *program = self->program;
  wf_translator *translator = &self->translator;
  translator->builder.program = program;
  translator->arena = program->arena;
  translator->module = LLVMGetGlobalParent(program->copy);
  translator->layout = LLVMGetModuleDataLayout(translator->module);
  find_traps(self);
  wf_block *prologue = translator->builder.block = add_block(program, NULL);
  wf_translate_arguments(translator);
  place(self, &self->outermost, NULL);
  connect_blocks(self);
  WF_EACH (at, self->ordered) translate_block(self, *at);
  WF_EACH (at, self->ordered) fill_phis(self, *at);
  translator->builder.block = prologue;
  wf_build_leaf(&translator->builder, WF_OP_BRANCH, 0);
  number_ops(program);
  wf_mark_thread_numbers(program);
  wf_add_loaded_objects(program);
  wf_add_stack_objects(translator);
  wf_place_shared_objects(&program->objects);
  wf_adopt_known_launches(program);
}

wf_program *wf_lower_kernel(wf_arena *arena, wf_workshop *workshop, LLVMValueRef kernel,
                            const wf_annotations *annotations, const char **problem) {
  wf_program *program = WF_NEW(arena, wf_program);
  *program =
      (wf_program){.arena = arena, .workshop = workshop, .kernel = kernel, .annotations = *annotations};
  program->copy = wf_working_copy(workshop, kernel);
  lowering self = {.program = program};
  *problem = !program->copy                                  ? "it is too large once its calls are inlined"
             : !wf_visit_blocks(program->copy, visit, &self) ? "it has an irreducible loop"
             : !has_plain_terminators(&self)                 ? "it has a computed branch"
                                                             : NULL;
  if (*problem) return NULL;
  translate(&self);
  const char *fault = wf_verify_program(program);
  if (fault) *problem = wf_format(arena, "its model is unsound (%s), which is a fault of warpfence's", fault);
  return fault ? NULL : program;
}
