// Walks the translation unit once, for its kernels and for who names whom.
#include "observer/session.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;
using warpfence::Session;

namespace {

struct Walk final : ConstDynamicRecursiveASTVisitor {
  const SourceManager &Files;
  const FunctionDecl *Within = nullptr;
  std::vector<const FunctionDecl *> Definitions;
  std::vector<std::pair<StringRef, SourceRange>> Templates;                // the user's
  std::vector<std::pair<const FunctionDecl *, const FunctionDecl *>> Uses; // what is named, and by whom
  llvm::SetVector<const FunctionDecl *> Leading;
  llvm::DenseSet<const CXXRecordDecl *> ConvertedLambdas;

  explicit Walk(const SourceManager &Files) : Files(Files) {
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
  }

  bool TraverseType(QualType /*Type*/, bool /*Qualifier*/) override { return true; }
  bool TraverseTypeLoc(TypeLoc /*Type*/, bool /*Qualifier*/) override { return true; }
  bool TraverseAttr(const Attr * /*Attribute*/) override { return true; }
  bool TraverseNestedNameSpecifierLoc(NestedNameSpecifierLoc /*Qualifier*/) override { return true; }
  bool TraverseTemplateArgumentLoc(const TemplateArgumentLoc & /*Argument*/) override { return true; }

  // Most of a translation unit is the system's functions that nobody calls, or that run on the device.
  bool cannotLaunch(const FunctionDecl &Function) const {
    const bool IsDeviceOnly = Function.hasAttr<CUDADeviceAttr>() && !Function.hasAttr<CUDAHostAttr>() &&
                              !Function.getASTContext().getLangOpts().GPURelocatableDeviceCode;
    const bool IsUnused = Function.isInlined() && !Function.isUsed();
    return (IsDeviceOnly || IsUnused) && Files.isInSystemHeader(Function.getLocation());
  }

  bool TraverseDecl(const Decl *Node) override {
    if (!Node || isa<TypedefNameDecl, ParmVarDecl>(Node)) return true;
    if (isa<FunctionDecl, CXXRecordDecl>(Node) && cast<DeclContext>(Node)->isDependentContext()) {
      const auto *Pattern = cast<NamedDecl>(Node);
      if (Pattern->getIdentifier() && !Files.isInSystemHeader(Node->getLocation()))
        Templates.emplace_back(Pattern->getName(), Node->getSourceRange());
      return true;
    }
    const FunctionDecl *Function = dyn_cast<FunctionDecl>(Node);
    if (Function) {
      if (!Function->doesThisDeclarationHaveABody()) return true;
      Definitions.push_back(Function);
      if (cannotLaunch(*Function)) return true;
    }
    const FunctionDecl *Owner = isa<VarDecl>(Node) ? Within : Function;
    const llvm::SaveAndRestore Scope(Within, Owner ? Owner->getCanonicalDecl() : nullptr);
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(Node);
  }

  bool name(const ValueDecl *Named, NonOdrUseReason Reason) {
    const auto *Function = dyn_cast<FunctionDecl>(Named);
    if (!Function || Reason == NOUR_Unevaluated) return true;
    Uses.emplace_back(Function->getCanonicalDecl(), Within);
    if (const auto *Conversion = dyn_cast<CXXConversionDecl>(Function))
      ConvertedLambdas.insert(Conversion->getParent());
    return true;
  }

  bool VisitDeclRefExpr(const DeclRefExpr *Use) override { return name(Use->getDecl(), Use->isNonOdrUse()); }
  bool VisitMemberExpr(const MemberExpr *Use) override {
    return name(Use->getMemberDecl(), Use->isNonOdrUse());
  }
  bool VisitCUDAKernelCallExpr(const CUDAKernelCallExpr * /*Launch*/) override {
    if (Within) Leading.insert(Within);
    return true;
  }
  // So that the runtime's own templates, which are handed their kernel, count as launching it.
  bool VisitCallExpr(const CallExpr *Call) override {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (Within && Callee && Callee->getIdentifier() && Callee->getName().starts_with("cudaLaunch"))
      Leading.insert(Within);
    return true;
  }

  bool hasUnseenUses(const FunctionDecl &Function) const {
    const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
    if (Method && Method->getParent()->isLambda()) return ConvertedLambdas.contains(Method->getParent());
    if (Method && (Method->isVirtual() || isa<CXXConstructorDecl, CXXDestructorDecl>(Method))) return true;
    const FunctionDecl &Latest = *Function.getMostRecentDecl();
    return Function.isExternallyVisible() || Latest.hasAttr<UsedAttr>() ||
           Latest.hasAttr<ConstructorAttr>() || Latest.hasAttr<DestructorAttr>();
  }
};

std::string symbolOf(MangleContext &Mangler, const FunctionDecl &Kernel) {
  if (!Mangler.shouldMangleDeclName(&Kernel)) return Kernel.getNameAsString();
  std::string Symbol;
  llvm::raw_string_ostream Stream(Symbol);
  Mangler.mangleName(GlobalDecl(&Kernel, KernelReferenceKind::Kernel), Stream);
  return Symbol;
}

void describeKernel(Session &Unit, const FunctionDecl &Definition) {
  auto *Parameters = Unit.Memory.Allocate<wf_kernel_parameter>(Definition.getNumParams());
  for (const auto [I, Parameter] : llvm::enumerate(Definition.parameters())) {
    const QualType Type = Parameter->getType();
    const bool IsScalar = Type->isIntegralOrEnumerationType() || Type->isRealFloatingType();
    Parameters[I] = {Unit.keepText(Parameter->getName()),
                     IsScalar ? static_cast<unsigned>(Unit.AST.getTypeSizeInChars(Type).getQuantity()) : 0};
  }
  wf_host_function &Kernel = Unit.hostFunction(Definition);
  Kernel.parameters = Parameters;
  Kernel.parameter_count = Definition.getNumParams();
  const auto *Cluster = Definition.getMostRecentDecl()->getAttr<CUDAClusterDimsAttr>();
  if (!Cluster) return;
  const Expr *Extents[] = {Cluster->getX(), Cluster->getY(), Cluster->getZ()};
  for (const auto [Axis, Extent] : llvm::enumerate(Extents))
    Kernel.cluster_dims[Axis] = Extent ? Extent->EvaluateKnownConstInt(Unit.AST).getLimitedValue() : 1;
}

void followUses(Session &Unit, Walk &Seen) {
  llvm::DenseMap<const FunctionDecl *, SmallVector<const FunctionDecl *, 2>> Users;
  for (const auto &[Named, User] : Seen.Uses) Users[Named].push_back(User);
  for (size_t I = 0; I < Seen.Leading.size(); ++I) {
    const FunctionDecl &Function = *Seen.Leading[I];
    wf_host_function &Host = Unit.hostFunction(Function);
    Host.leads_to_kernel = true;
    Host.has_unseen_uses = Seen.hasUnseenUses(Function);
    Host.has_hidden_uses = Function.getIdentifier() && Unit.Text->hides(Function.getName(), Seen.Templates);
    for (const FunctionDecl *User : Users.lookup(&Function)) {
      Host.is_named |= User != nullptr;
      if (User && !User->hasAttr<CUDAGlobalAttr>())
        Seen.Leading.insert(User);
      else
        Host.has_unseen_uses = true;
    }
  }
}

bool findPointer(const ASTContext &AST, QualType Type, uint64_t Offset, std::string &Path) {
  if (const ConstantArrayType *Array = AST.getAsConstantArrayType(Type)) {
    const uint64_t Stride = AST.getTypeSizeInChars(Array->getElementType()).getQuantity();
    if (!Stride) return false;
    Path += "[" + std::to_string(Offset / Stride) + "]";
    return findPointer(AST, Array->getElementType(), Offset % Stride, Path);
  }
  const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
  if (!Record) return !Offset && Type->isPointerType();
  auto Holds = [&](uint64_t Begin, QualType Part) {
    const uint64_t Bytes = Part->isIncompleteType() ? 0 : AST.getTypeSizeInChars(Part).getQuantity();
    return Begin <= Offset && Offset < Begin + Bytes;
  };
  for (const FieldDecl *Field : Record->fields()) {
    const uint64_t Begin = AST.getFieldOffset(Field) / AST.getCharWidth();
    if (Record->isUnion() || Record->isLambda() || !Holds(Begin, Field->getType())) continue;
    if (Field->getIdentifier()) Path += "." + Field->getNameAsString();
    return findPointer(AST, Field->getType(), Offset - Begin, Path);
  }
  for (const CXXBaseSpecifier &Base : Record->bases()) {
    const CXXRecordDecl *Class = Base.getType()->getAsCXXRecordDecl();
    if (Base.isVirtual() || Class->isEmpty()) continue;
    const uint64_t Begin = AST.getASTRecordLayout(Record).getBaseClassOffset(Class).getQuantity();
    if (Holds(Begin, Base.getType())) return findPointer(AST, Base.getType(), Offset - Begin, Path);
  }
  return false;
}

// Follows an expression to the declarations that its value rests on.
struct Sources final : ConstDynamicRecursiveASTVisitor {
  Session &Unit;
  bool InSize = false;
  unsigned Depth;

  Sources(Session &Unit, unsigned Depth) : Unit(Unit), Depth(Depth) { ShouldVisitImplicitCode = true; }

  // Like the visitor's own functions, it returns false to stop, which here means that something differs.
  bool follow(const Decl &Target) {
    constexpr unsigned MaxDepth = 64;
    if (const auto [Entry, IsNew] = Unit.DiffersOnHost.try_emplace(&Target, false); !IsNew)
      return !Entry->second;
    Sources Inner(Unit, Depth + 1);
    Inner.InSize = isa<RecordDecl, FieldDecl, TypedefNameDecl>(Target) && InSize;
    // The toolkit's types, such as __half, have functions that depend on the target, and no such fields.
    const bool IsSystemType =
        isa<RecordDecl>(Target) && Unit.AST.getSourceManager().isInSystemHeader(Target.getLocation());
    bool IsSame = Depth < MaxDepth && (IsSystemType || !Unit.Text->differsOnHost(Target.getSourceRange()));
    if (const auto *Record = dyn_cast<RecordDecl>(&Target))
      IsSame =
          IsSame && llvm::all_of(Record->fields(), [&](const Decl *Field) { return Inner.follow(*Field); });
    else
      IsSame = IsSame && Inner.TraverseDecl(&Target);
    Unit.DiffersOnHost[&Target] = !IsSame;
    return IsSame;
  }

  bool followValue(const ValueDecl &Named) {
    if (const auto *Function = dyn_cast<FunctionDecl>(&Named)) {
      const FunctionDecl *Definition = Function->getDefinition();
      return !Definition || !Definition->isConstexpr() || follow(*Definition);
    }
    if (const auto *Variable = dyn_cast<VarDecl>(&Named); Variable && Variable->getInitializingDeclaration())
      return follow(*Variable->getInitializingDeclaration());
    // An enumerator's value may come from those before it.
    return follow(isa<EnumConstantDecl>(Named) ? *cast<Decl>(Named.getDeclContext()) : Named);
  }

  bool VisitDeclRefExpr(const DeclRefExpr *Use) override { return followValue(*Use->getDecl()); }
  bool VisitMemberExpr(const MemberExpr *Use) override { return followValue(*Use->getMemberDecl()); }
  bool VisitCXXConstructExpr(const CXXConstructExpr *Use) override {
    return followValue(*Use->getConstructor());
  }
  bool VisitTypedefType(const TypedefType *Type) override { return follow(*Type->getDecl()); }
  bool VisitTemplateSpecializationType(const TemplateSpecializationType *Type) override {
    return !Type->isTypeAlias() || TraverseType(Type->getAliasedType());
  }
  bool VisitRecordType(const RecordType *Type) override {
    const RecordDecl *Record = Type->getDecl()->getDefinition();
    return !InSize || !Record || follow(*Record);
  }
  bool VisitUnaryExprOrTypeTraitExpr(const UnaryExprOrTypeTraitExpr *Size) override {
    const llvm::SaveAndRestore Scope(InSize, true);
    return TraverseType(Size->getTypeOfArgument().getCanonicalType());
  }
};

} // namespace

const warpfence::Index &Session::index() {
  if (Functions) return *Functions;
  Functions = std::make_unique<Index>();
  Walk Seen(AST.getSourceManager());
  Seen.TraverseAST(AST);
  const std::unique_ptr<MangleContext> Mangler(AST.createMangleContext());
  for (const FunctionDecl *Function : Seen.Definitions) {
    if (!Function->hasAttr<CUDAGlobalAttr>()) continue;
    Seen.Leading.insert(Function->getCanonicalDecl());
    describeKernel(*this, *Function);
    // Unnamed types are numbered as they are met, so the code generator may give them other numbers.
    const std::string Symbol = symbolOf(*Mangler, *Function);
    if (!StringRef(Symbol).contains("$_")) Functions->Kernels[Symbol] = Function;
  }
  followUses(*this, Seen);
  for (const FunctionDecl *Function : Seen.Definitions)
    if (!Function->hasAttr<CUDAGlobalAttr>() && Seen.Leading.contains(Function->getCanonicalDecl()))
      Functions->Launching.push_back(&hostFunction(*Function));
  Functions->Definitions = std::move(Seen.Definitions);
  return *Functions;
}

wf_host_function &Session::hostFunction(const FunctionDecl &Function) {
  wf_host_function *&Host = HostFunctions[Function.getCanonicalDecl()];
  if (Host) return *Host;
  Host = keep(wf_host_function{});
  Host->declaration = &Function;
  Host->is_kernel = Function.hasAttr<CUDAGlobalAttr>();
  if (Function.getIdentifier() && Function.getDeclContext()->getRedeclContext()->isTranslationUnit())
    Host->global_name = keepText(Function.getName());
  return *Host;
}

bool Session::differsOnHost(const Stmt &Expression) { return !Sources(*this, 0).TraverseStmt(&Expression); }

unsigned wf_launching_functions(const wf_host_function *const **functions) {
  Session *Unit = Session::current();
  if (!Unit) return 0;
  *functions = Unit->index().Launching.data();
  return Unit->index().Launching.size();
}

const wf_host_function *wf_observed_kernel(const char *symbol) {
  Session *Unit = Session::current();
  if (!Unit) return nullptr;
  const FunctionDecl *Kernel = Unit->index().Kernels.lookup(symbol);
  // With -fgpu-rdc, a private kernel's symbol ends in a mark of its file.
  if (!Kernel) Kernel = Unit->index().Kernels.lookup(StringRef(symbol).rsplit("__intern__").first);
  return Kernel ? &Unit->hostFunction(*Kernel) : nullptr;
}

const char *wf_observed_member(const wf_host_function *kernel, unsigned parameter, uint64_t offset) {
  Session &Unit = *Session::current();
  const QualType Type =
      static_cast<const FunctionDecl *>(kernel->declaration)->getParamDecl(parameter)->getType();
  std::string Path;
  return findPointer(Unit.AST, Type, offset, Path) ? Unit.keepText(Path) : nullptr;
}
