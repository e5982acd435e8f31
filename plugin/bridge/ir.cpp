#include "bridge/ir.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cstring>

using namespace llvm;

bool wf_visit_blocks(LLVMValueRef function, wf_block_visitor visitor, void *context) {
  Function &F = *unwrap<Function>(function);
  const DominatorTree Dominators(F);
  const LoopInfo Loops(Dominators);
  ReversePostOrderTraversal<const Function *> Order(&F);
  if (containsIrreducibleCFG<const BasicBlock *>(Order, Loops)) return false;
  auto HeaderOf = [](const Loop *L) { return wrap(L ? L->getHeader() : nullptr); };
  for (const BasicBlock *Block : Order) {
    const Loop *L = Loops.getLoopFor(Block);
    visitor(context, wrap(Block), HeaderOf(L), HeaderOf(L ? L->getParentLoop() : nullptr));
  }
  return true;
}

bool wf_read_constant(LLVMValueRef global, uint64_t offset, unsigned bytes, uint64_t *value) {
  GlobalVariable &Variable = *unwrap<GlobalVariable>(global);
  Type *Word = Type::getIntNTy(Variable.getContext(), 8 * bytes);
  auto *Loaded = dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConst(
      Variable.getInitializer(), Word, APInt(64, offset), Variable.getDataLayout()));
  if (Loaded) *value = Loaded->getZExtValue();
  return Loaded != nullptr;
}

uint64_t wf_constant_bits(LLVMValueRef constant) {
  const auto *Real = dyn_cast<ConstantFP>(unwrap(constant));
  const APInt Bits = Real ? Real->getValue().bitcastToAPInt() : unwrap<ConstantInt>(constant)->getValue();
  return Bits.zextOrTrunc(64).getZExtValue();
}

LLVMValueRef wf_pointer_base(LLVMValueRef pointer, LLVMModuleRef module, int64_t *offset) {
  const DataLayout &Layout = unwrap(module)->getDataLayout();
  APInt Offset(Layout.getIndexTypeSizeInBits(unwrap(pointer)->getType()), 0);
  Value *Base = unwrap(pointer)->stripAndAccumulateConstantOffsets(Layout, Offset, /*AllowNonInbounds=*/true);
  *offset = Offset.getSExtValue();
  return wrap(Base);
}

// With -fgpu-rdc, clang appends __intern__ and a hash of the command to the name of a static kernel.
char *wf_demangle(const char *symbol) {
  return strdup(demangle(StringRef(symbol).split("__intern__").first).c_str());
}

const char *wf_debug_argument_name(LLVMValueRef function, unsigned index) {
  for (Instruction &I : unwrap<Function>(function)->getEntryBlock())
    for (const DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
      if (Record.getVariable()->getArg() == index + 1 && !Record.getVariable()->getName().empty())
        return Record.getVariable()->getName().data();
  return "";
}

LLVMValueRef wf_clone_function(LLVMValueRef function) {
  ValueToValueMapTy Map;
  Function *Clone = CloneFunction(unwrap<Function>(function), Map);
  Clone->setName(unwrap(function)->getName() + "_warpfence");
  Clone->setLinkage(GlobalValue::InternalLinkage);
  Clone->setComdat(nullptr);
  return wrap(Clone);
}

LLVMBasicBlockRef wf_split_edge(LLVMValueRef terminator, unsigned successor) {
  Instruction &Terminator = *unwrap<Instruction>(terminator);
  BasicBlock *From = Terminator.getParent();
  BasicBlock *To = Terminator.getSuccessor(successor);
  BasicBlock *New = BasicBlock::Create(From->getContext(), "", From->getParent(), To);
  BranchInst::Create(To, New)->setDebugLoc(Terminator.getDebugLoc());
  Terminator.setSuccessor(successor, New);
  for (PHINode &Phi : To->phis()) Phi.setIncomingBlock(Phi.getBasicBlockIndex(From), New);
  return wrap(New);
}

LLVMBasicBlockRef wf_split_block(LLVMValueRef instruction) {
  Instruction &I = *unwrap<Instruction>(instruction);
  return wrap(I.getParent()->splitBasicBlock(&I));
}
