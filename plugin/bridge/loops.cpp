#include "bridge/loops.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/InstSimplifyPass.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

struct wf_loops {
  Function &F;
  FunctionAnalysisManager Analyses;

  explicit wf_loops(Function &F) : F(F) {
    Analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    Analyses.registerPass([] { return DominatorTreeAnalysis(); });
    Analyses.registerPass([] { return AssumptionAnalysis(); });
    Analyses.registerPass([] { return TargetLibraryAnalysis(); });
    Analyses.registerPass([] { return TargetIRAnalysis(); });
    Analyses.registerPass([] { return LoopAnalysis(); });
    Analyses.registerPass([] { return ScalarEvolutionAnalysis(); });
    Analyses.registerPass([] { return LazyValueAnalysis(); });
  }

  template <class Analysis> typename Analysis::Result &get() { return Analyses.getResult<Analysis>(F); }

  Loop *loopRound(LLVMValueRef instruction) {
    return get<LoopAnalysis>().getLoopFor(unwrap<Instruction>(instruction)->getParent());
  }
};

wf_loops *wf_loops_open(LLVMValueRef function) { return new wf_loops(*unwrap<Function>(function)); }

void wf_loops_close(wf_loops *loops) { delete loops; }

void wf_signed_range(wf_loops *loops, LLVMValueRef value, LLVMValueRef instruction, int64_t *low,
                     int64_t *high) {
  ScalarEvolution &Evolution = loops->get<ScalarEvolutionAnalysis>();
  const ConstantRange Guarded = loops->get<LazyValueAnalysis>().getConstantRange(
      unwrap(value), unwrap<Instruction>(instruction), /*UndefAllowed=*/false);
  const ConstantRange Range = Evolution.getSignedRange(Evolution.getSCEV(unwrap(value)))
                                  .intersectWith(Guarded, ConstantRange::Signed);
  *low = Range.isEmptySet() ? 0 : Range.getSignedMin().getSExtValue();
  *high = Range.isEmptySet() ? 0 : Range.getSignedMax().getSExtValue();
}

wf_loop_shape wf_shape_of_loop(wf_loops *loops, LLVMValueRef instruction) {
  wf_loop_shape Shape{};
  const Loop *L = loops->loopRound(instruction);
  if (!L) return Shape;
  // A loop that tests first runs its header once more than its body.
  const unsigned Headers = loops->get<ScalarEvolutionAnalysis>().getSmallConstantTripCount(L);
  Shape.trips = Headers && !L->isRotatedForm() ? Headers - 1 : Headers;
  for (const BasicBlock *Block : L->blocks()) Shape.instructions += Block->size();
  Shape.has_inner_loops = !L->isInnermost();
  Shape.can_be_copied = L->isSafeToClone();
  Shape.has_unroll_request = hasUnrollTransformation(L) != TM_Unspecified;
  return Shape;
}

void wf_request_unrolling(wf_loops *loops, LLVMValueRef instruction) {
  Loop *L = loops->loopRound(instruction);
  LLVMContext &Context = loops->F.getContext();
  MDNode *Request = MDNode::get(Context, MDString::get(Context, "llvm.loop.unroll.enable"));
  L->setLoopID(makePostTransformationMetadata(Context, L->getLoopID(), {}, {Request}));
}

void wf_promote_stack_objects(LLVMValueRef function) {
  wf_loops Fresh(*unwrap<Function>(function));
  EliminateUnreachableBlocks(Fresh.F);
  SROAPass(SROAOptions::PreserveCFG).run(Fresh.F, Fresh.Analyses);
  InstSimplifyPass().run(Fresh.F, Fresh.Analyses);
}
