#include "bridge/globals.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

void wf_substitute_globals(LLVMValueRef function, LLVMValueRef *from, LLVMValueRef *to, unsigned count) {
  ValueToValueMapTy Map;
  for (unsigned I = 0; I < count; ++I) Map[unwrap(from[I])] = unwrap(to[I]);
  RemapFunction(*unwrap<Function>(function), Map, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
}

LLVMBool wf_erase_if_unused(LLVMValueRef global) {
  auto *Global = unwrap<GlobalValue>(global);
  Global->removeDeadConstantUsers();
  if (!Global->use_empty() || !Global->isDiscardableIfUnused()) return false;
  Global->eraseFromParent();
  return true;
}

void wf_move_debug_info(LLVMValueRef variable, LLVMValueRef pool, unsigned offset) {
  auto *Variable = unwrap<GlobalVariable>(variable);
  unwrap<GlobalVariable>(pool)->copyMetadata(Variable, offset);
  Variable->eraseMetadata(LLVMContext::MD_dbg);
}

void wf_keep_in_object_file(LLVMValueRef global) {
  auto *Global = unwrap<GlobalValue>(global);
  appendToCompilerUsed(*Global->getParent(), {Global});
}

void wf_add_constructor(LLVMValueRef function, int priority) {
  auto *F = unwrap<Function>(function);
  appendToGlobalCtors(*F->getParent(), F, priority);
}

LLVMBool wf_link_once(LLVMModuleRef module, LLVMModuleRef library) {
  Module &Host = *unwrap(module);
  std::unique_ptr<Module> Library(unwrap(library));
  // Its flags describe how the plugin was built, and must not reach the user's module.
  while (!Library->named_metadata_empty()) Library->eraseNamedMetadata(&*Library->named_metadata_begin());
  Library->setTargetTriple(Host.getTargetTriple());
  Library->setDataLayout(Host.getDataLayout());
  for (GlobalObject &Global : Library->global_objects()) {
    if (Global.isDeclaration() || Global.hasLocalLinkage()) continue;
    Global.setLinkage(GlobalValue::LinkOnceODRLinkage);
    Global.setComdat(Library->getOrInsertComdat(Global.getName()));
  }
  return !Linker::linkModules(Host, std::move(Library));
}

LLVMBool wf_same_platform(LLVMModuleRef a, LLVMModuleRef b) {
  const Triple &A = unwrap(a)->getTargetTriple(), &B = unwrap(b)->getTargetTriple();
  return A.getArch() == B.getArch() && A.getOS() == B.getOS() && A.getObjectFormat() == B.getObjectFormat();
}
