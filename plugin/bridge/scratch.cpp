#include "bridge/scratch.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/InstSimplifyPass.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

struct wf_scratch final : ValueMaterializer {
  Module Copy;
  DISubprogram *Scope;
  FunctionAnalysisManager Analyses;
  DenseMap<const Value *, GlobalValue *> Copies;
  DenseMap<const Value *, GlobalValue *> Originals;
  SmallVector<GlobalVariable *> Uninitialised;
  ValueToValueMapTy Constants;

  explicit wf_scratch(const Module &Original)
      : Copy("warpfence", Original.getContext()),
        Scope(DISubprogram::getDistinct(Original.getContext(), nullptr, "", "", nullptr, 0, nullptr, 0,
                                        nullptr, 0, 0, DINode::FlagZero, DISubprogram::SPFlagDefinition,
                                        nullptr)) {
    Copy.setDataLayout(Original.getDataLayout());
    Copy.setTargetTriple(Original.getTargetTriple());
    Analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    Analyses.registerPass([] { return DominatorTreeAnalysis(); });
    Analyses.registerPass([] { return AssumptionAnalysis(); });
    Analyses.registerPass([] { return TargetLibraryAnalysis(); });
    Analyses.registerPass([] { return TargetIRAnalysis(); });
  }

  Value *materialize(Value *V) override {
    auto *Global = dyn_cast<GlobalValue>(V);
    if (!Global) return nullptr;
    if (GlobalObject *Aliasee = Global->getAliaseeObject()) Global = Aliasee;
    if (GlobalValue *Known = Copies.lookup(Global)) return Known;
    GlobalValue *New =
        isa<Function>(Global) ? declareFunction(*cast<Function>(Global)) : declareVariable(*Global);
    Copies[Global] = New;
    Originals[New] = Global;
    return New;
  }

  GlobalValue *declareFunction(const Function &F) {
    Function *New = Function::Create(F.getFunctionType(), GlobalValue::ExternalLinkage, F.getAddressSpace(),
                                     F.getName(), &Copy);
    New->setCallingConv(F.getCallingConv());
    New->setAttributes(F.getAttributes());
    for (Argument &Parameter : New->args()) Parameter.removeAttr(Attribute::NoAlias);
    return New;
  }

  GlobalValue *declareVariable(GlobalValue &Global) {
    auto *New =
        new GlobalVariable(Copy, Global.getValueType(), false, GlobalValue::ExternalLinkage, nullptr,
                           Global.getName(), nullptr, GlobalValue::NotThreadLocal, Global.getAddressSpace());
    if (auto *Variable = dyn_cast<GlobalVariable>(&Global)) {
      New->setAlignment(Variable->getAlign());
      if (Variable->isConstant() && Variable->hasDefinitiveInitializer()) Uninitialised.push_back(New);
    }
    return New;
  }

  // The mapper cannot be re-entered, so constant tables get their contents after it has returned.
  void initialiseConstants(ValueMapper &Mapper) {
    while (!Uninitialised.empty()) {
      GlobalVariable *New = Uninitialised.pop_back_val();
      New->setInitializer(Mapper.mapConstant(*cast<GlobalVariable>(Originals[New])->getInitializer()));
      New->setConstant(true);
    }
  }
};

namespace {

bool hasConstantCondition(const Instruction &Terminator) {
  return Terminator.getNumSuccessors() > 1 && isa<ConstantInt>(Terminator.getOperand(0));
}

bool foldBranches(Function &F) {
  bool Folded = false;
  for (BasicBlock &Block : F)
    if (hasConstantCondition(*Block.getTerminator())) Folded |= ConstantFoldTerminator(&Block);
  Folded |= EliminateUnreachableBlocks(F);
  for (BasicBlock &Block : make_early_inc_range(F)) MergeBlockIntoPredecessor(&Block);
  return Folded;
}

// The store to a slot that is set once, before anything reads it, as clang's copies of parameters are.
StoreInst *soleAssignment(AllocaInst &Slot) {
  StoreInst *Assignment = nullptr;
  for (User *U : Slot.users()) {
    auto *Store = dyn_cast<StoreInst>(U);
    if (!isa<LoadInst, StoreInst>(U) || getLoadStoreType(U) != Slot.getAllocatedType()) return nullptr;
    if (Store && (Assignment || Store->getValueOperand() == &Slot)) return nullptr;
    if (Store) Assignment = Store;
  }
  if (!Assignment || !Assignment->getParent()->isEntryBlock()) return nullptr;
  for (User *U : Slot.users())
    if (auto *Load = dyn_cast<LoadInst>(U);
        Load && Load->getParent() == Assignment->getParent() && Load->comesBefore(Assignment))
      return nullptr;
  return Assignment;
}

// Half of an unoptimised function is such slots, which are cheaper to leave out than to copy and promote.
// Maps each load to its value, and the slot and its store to null.
DenseMap<Value *, Value *> findSpills(Function &F) {
  DenseMap<Value *, Value *> Spills;
  for (Instruction &I : F.getEntryBlock()) {
    auto *Slot = dyn_cast<AllocaInst>(&I);
    StoreInst *Assignment = Slot ? soleAssignment(*Slot) : nullptr;
    if (!Assignment) continue;
    Spills[Slot] = nullptr;
    for (User *U : Slot->users()) Spills[U] = U == Assignment ? nullptr : Assignment->getValueOperand();
  }
  return Spills;
}

} // namespace

wf_scratch *wf_scratch_create(LLVMModuleRef original) { return new wf_scratch(*unwrap(original)); }

void wf_scratch_destroy(wf_scratch *scratch) { delete scratch; }

LLVMValueRef wf_scratch_clone(wf_scratch *scratch, LLVMValueRef function, wf_tagger tagger, void *context) {
  Function &Original = *unwrap<Function>(function);
  Function &Copy = *cast<Function>(scratch->materialize(&Original));
  Copy.deleteBody();
  Copy.setSubprogram(scratch->Scope);
  const DenseMap<Value *, Value *> Spills = findSpills(Original);
  DenseMap<Value *, Value *> Map;
  for (auto [From, To] : zip(Original.args(), Copy.args())) Map[&From] = &To;
  for (BasicBlock &Block : Original) {
    BasicBlock *NewBlock = BasicBlock::Create(Copy.getContext(), "", &Copy);
    Map[&Block] = NewBlock;
    for (Instruction &I : Block) {
      const int Tag = Spills.contains(&I) ? WF_TAG_DROP : tagger(context, wrap(&I));
      if (Tag == WF_TAG_DROP) continue;
      Instruction *New = I.clone();
      New->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
      New->dropUnknownNonDebugMetadata({LLVMContext::MD_range});
      New->setDebugLoc(Tag ? DILocation::getDistinct(Copy.getContext(), Tag, 0, scratch->Scope) : nullptr);
      New->insertInto(NewBlock, NewBlock->end());
      if (!I.use_empty()) Map[&I] = New;
    }
  }
  ValueMapper Mapper(scratch->Constants, RF_IgnoreMissingLocals, nullptr, scratch);
  for (BasicBlock &Block : Copy)
    for (Instruction &I : Block) {
      for (Use &Operand : I.operands()) {
        Value *Old = Operand;
        while (Value *Stored = Spills.lookup(Old)) Old = Stored;
        if (Value *Local = Map.lookup(Old))
          Operand = Local;
        else if (Value *Mapped = isa<ConstantData, MetadataAsValue>(Old) ? Old : Mapper.mapValue(*Old))
          Operand = Mapped;
      }
      if (auto *Phi = dyn_cast<PHINode>(&I))
        for (unsigned K = 0; K < Phi->getNumIncomingValues(); ++K)
          Phi->setIncomingBlock(K, cast<BasicBlock>(Map[Phi->getIncomingBlock(K)]));
    }
  scratch->initialiseConstants(Mapper);
  return wrap(&Copy);
}

LLVMValueRef wf_scratch_original(const wf_scratch *scratch, LLVMValueRef global) {
  return wrap(scratch->Originals.lookup(unwrap(global)));
}

void wf_scratch_simplify(wf_scratch *scratch, LLVMValueRef function) {
  Function &F = *unwrap<Function>(function);
  foldBranches(F);
  do {
    if (any_of(F.getEntryBlock(), IsaPred<AllocaInst>))
      SROAPass(SROAOptions::PreserveCFG).run(F, scratch->Analyses);
    InstSimplifyPass().run(F, scratch->Analyses);
    scratch->Analyses.clear(F, "");
  } while (foldBranches(F));
}

bool wf_inline_call(LLVMValueRef call) {
  InlineFunctionInfo Info;
  return InlineFunction(*unwrap<CallBase>(call), Info, false, nullptr, /*InsertLifetime=*/false).isSuccess();
}

void wf_move_into_call(LLVMValueRef call) {
  CallInst &Call = *unwrap<CallInst>(call);
  Function &Callee = *Call.getCalledFunction();
  Function &Caller = *Call.getFunction();
  for (auto [Parameter, Value] : zip(Callee.args(), Call.args())) Parameter.replaceAllUsesWith(Value);
  for (Instruction &I : make_early_inc_range(Callee.getEntryBlock()))
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
      Slot->moveBefore(Caller.getEntryBlock().begin());
  BasicBlock *Before = Call.getParent();
  BasicBlock *After = Before->splitBasicBlock(&Call);
  Before->getTerminator()->setSuccessor(0, &Callee.getEntryBlock());
  PHINode *Result = Call.use_empty() ? nullptr : PHINode::Create(Call.getType(), 1, "", After->begin());
  for (BasicBlock &Block : Callee) {
    auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
    if (!Return) continue;
    if (Result) Result->addIncoming(Return->getReturnValue(), &Block);
    BranchInst::Create(After, &Block)->setDebugLoc(Return->getDebugLoc());
    Return->eraseFromParent();
  }
  if (Result) Call.replaceAllUsesWith(Result);
  Call.eraseFromParent();
  Caller.splice(After->getIterator(), &Callee);
}

void wf_split_critical_edges(LLVMValueRef function) {
  for (BasicBlock &Block : *unwrap<Function>(function)) {
    Instruction *Terminator = Block.getTerminator();
    if (!isa<BranchInst, SwitchInst>(Terminator)) continue;
    for (unsigned K = 0; K < Terminator->getNumSuccessors(); ++K)
      if (BasicBlock *New = SplitCriticalEdge(Terminator, K)) New->getTerminator()->setDebugLoc(DebugLoc());
  }
}
