// Translates a host function into the operations of host_code.h. What has none of its own becomes UNKNOWN,
// with its children kept, so that no use of a variable or a function is lost.
#include "observer/session.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;
using warpfence::Session;

namespace {

using Node = wf_host_node *;
using Nodes = SmallVector<Node>;

constexpr unsigned MaxNesting = 200, MaxElements = 64, AddressBytes = 8;

std::optional<wf_host_operator> opcodeOf(BinaryOperatorKind Kind, bool IsSigned) {
  switch (Kind) {
  case BO_Add: return WF_DO_ADD;
  case BO_Sub: return WF_DO_SUB;
  case BO_Mul: return WF_DO_MUL;
  case BO_Div: return IsSigned ? WF_DO_SDIV : WF_DO_UDIV;
  case BO_Rem: return IsSigned ? WF_DO_SREM : WF_DO_UREM;
  case BO_Shl: return WF_DO_SHL;
  case BO_Shr: return IsSigned ? WF_DO_ASHR : WF_DO_LSHR;
  case BO_And: return WF_DO_AND;
  case BO_Or: return WF_DO_OR;
  case BO_Xor: return WF_DO_XOR;
  case BO_EQ: return WF_DO_EQ;
  case BO_NE: return WF_DO_NE;
  case BO_LT:
  case BO_GT: return IsSigned ? WF_DO_SLT : WF_DO_ULT;
  case BO_LE:
  case BO_GE: return IsSigned ? WF_DO_SLE : WF_DO_ULE;
  default: return std::nullopt;
  }
}

// The expression that one of clang's wrappers stands for, or null.
const Expr *unwrapped(const Expr &E) {
  if (const auto *Full = dyn_cast<FullExpr>(&E)) return Full->getSubExpr();
  if (const auto *Paren = dyn_cast<ParenExpr>(&E)) return Paren->getSubExpr();
  if (const auto *Argument = dyn_cast<SubstNonTypeTemplateParmExpr>(&E)) return Argument->getReplacement();
  if (const auto *List = dyn_cast<InitListExpr>(&E); List && List->isSemanticForm() && List->isTransparent())
    return List->getInit(0);
  const auto *Cast = dyn_cast<CastExpr>(&E);
  const bool KeepsValue =
      Cast &&
      llvm::is_contained({CK_NoOp, CK_BitCast, CK_ArrayToPointerDecay, CK_FunctionToPointerDecay,
                          CK_BuiltinFnToFnPtr, CK_ConstructorConversion, CK_UserDefinedConversion, CK_ToVoid},
                         Cast->getCastKind());
  return KeepsValue ? Cast->getSubExpr() : nullptr;
}

class Translator {
  Session &Unit;
  ASTContext &AST;
  const FunctionDecl &Function;
  wf_host_body Body{};
  llvm::DenseMap<const ValueDecl *, Node> Addresses;
  Node This = nullptr, Object = nullptr; // `this`, and what it means in a member's default initialiser
  unsigned Depth = 0;
  bool IsIrregular = false;

  Node make(wf_host_code Code, ArrayRef<Node> Children = {}, uint64_t Bytes = 0, uint64_t Number = 0) {
    Node New = Unit.keep(wf_host_node{});
    New->code = Code;
    New->bytes = Bytes;
    New->number = Number;
    New->children = Children.copy(Unit.Memory).data();
    New->count = Children.size();
    ++Body.node_count;
    return New;
  }

  Node nothing() { return make(WF_HOST_SEQUENCE); }
  Node constant(uint64_t Value, uint64_t Bytes) { return make(WF_HOST_CONSTANT, {}, Bytes, Value); }
  Node offset(Node Address, uint64_t Bytes) { return make(WF_HOST_OFFSET, Address, AddressBytes, Bytes); }
  Node load(Node Address, uint64_t Bytes) { return make(WF_HOST_LOAD, Address, Bytes); }
  Node store(Node Address, Node Value, uint64_t Bytes) {
    return make(WF_HOST_STORE, {Address, Value}, Bytes);
  }
  Node variable() { return make(WF_HOST_VARIABLE, {}, AddressBytes, Body.variable_count++); }
  Node breakUnless(Node Condition) {
    return make(WF_HOST_CHOICE, {Condition, nothing(), make(WF_HOST_BREAK)});
  }

  Node binary(wf_host_operator Code, Node Left, Node Right, uint64_t Width, uint64_t Bytes) {
    Node New = make(WF_HOST_BINARY, {Left, Right}, Bytes, Width);
    New->opcode = Code;
    return New;
  }

  Node unknown(const Stmt &S, uint64_t Bytes = 0) {
    Nodes Children;
    for (const Stmt *Child : S.children()) Children.push_back(statement(Child));
    return make(WF_HOST_UNKNOWN, Children, Bytes);
  }

  Node function(const FunctionDecl &Named) {
    Node New = make(WF_HOST_FUNCTION, {}, AddressBytes);
    New->function = &Unit.hostFunction(Named);
    return New;
  }

  uint64_t sizeOf(QualType Type) const {
    if (Type->isReferenceType()) return AddressBytes;
    const bool HasSize = Type->isObjectType() && !Type->isPlaceholderType() && !Type->isDependentType() &&
                         !Type->isIncompleteType() && Type->isConstantSizeType();
    return HasSize ? AST.getTypeSizeInChars(Type).getQuantity() : 0;
  }
  uint64_t sizeOf(const Expr &E) const { return E.isGLValue() ? AddressBytes : sizeOf(E.getType()); }
  bool isInteger(QualType Type) const {
    return Type->isIntegralOrEnumerationType() && !Type->isBitIntType() && sizeOf(Type) <= sizeof(uint64_t);
  }

  // Copying or destroying anything else runs code that is not in the tree.
  bool isPlain(QualType Type) const {
    if (Type->isReferenceType()) return true;
    const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
    const bool IsSimpleLambda = Record && Record->isLambda() && Record->hasTrivialDestructor();
    return sizeOf(Type) && (IsSimpleLambda || Type.isTriviallyCopyableType(AST));
  }

  Node member(Node Address, const FieldDecl &Field) {
    if (Field.isBitField()) return make(WF_HOST_UNKNOWN, Address, AddressBytes);
    return offset(Address, AST.getFieldOffset(&Field) / AST.getCharWidth());
  }

  // A reference holds the address that its name stands for.
  Node referent(Node Address, QualType Type) {
    return Type->isReferenceType() ? load(Address, AddressBytes) : Address;
  }

  Node literal(const APValue &Value, QualType Type) {
    const uint64_t Bytes = sizeOf(Type);
    if (Value.isInt() && isInteger(Type)) return constant(Value.getInt().getZExtValue(), Bytes);
    if (Value.isFloat() && Bytes <= sizeof(uint64_t))
      return constant(Value.getFloat().bitcastToAPInt().getLimitedValue(), Bytes);
    if (!Value.isStruct() || !isPlain(Type)) return make(WF_HOST_UNKNOWN, {}, Bytes);
    Node Address = variable();
    Nodes Steps;
    for (const FieldDecl *Field : Type->getAsRecordDecl()->fields())
      if (!Field->isMutable() && !Field->isBitField())
        Steps.push_back(store(member(Address, *Field),
                              literal(Value.getStructField(Field->getFieldIndex()), Field->getType()),
                              sizeOf(Field->getType())));
    Steps.push_back(load(Address, Bytes));
    return make(WF_HOST_SEQUENCE, Steps);
  }

  // Arithmetic is left to the reader of the tree, so that no operand is evaluated again and again.
  Node folded(const Expr &E) {
    const bool IsNumber = isInteger(E.getType()) || E.getType()->isRealFloatingType();
    const bool IsArithmetic = isInteger(E.getType()) && isa<BinaryOperator, ConditionalOperator>(E);
    Expr::EvalResult Result;
    if (!E.isPRValue() || !IsNumber || IsArithmetic || E.isValueDependent() ||
        !E.EvaluateAsRValue(Result, AST) || Result.HasSideEffects || Result.HasUndefinedBehavior)
      return nullptr;
    return Unit.differsOnHost(E) ? make(WF_HOST_UNKNOWN, {}, sizeOf(E)) : literal(Result.Val, E.getType());
  }

  Node name(const Expr &Use, const ValueDecl &Named) {
    if (const auto *Callee = dyn_cast<FunctionDecl>(&Named)) return function(*Callee);
    if (Node Address = Addresses.lookup(&Named)) return referent(Address, Named.getType());
    const auto *Variable = dyn_cast<VarDecl>(&Named);
    const VarDecl *Definition = nullptr;
    const Expr *Initialiser =
        Variable && !isa<ParmVarDecl>(Variable) ? Variable->getAnyInitializer(Definition) : nullptr;
    const QualType Type = Named.getType();
    const bool IsConstant = Initialiser && !Initialiser->isValueDependent() && Type.isConstQualified() &&
                            !Type.isVolatileQualified() && !Type->isArrayType() && !Definition->isWeak();
    const APValue *Value = IsConstant ? Definition->evaluateValue() : nullptr;
    if (!Value || Unit.differsOnHost(Use)) return make(WF_HOST_UNKNOWN, {}, AddressBytes);
    return store(variable(), literal(*Value, Type), sizeOf(Type));
  }

  Node initialiseList(Node Address, const InitListExpr &List) {
    const QualType Type = List.getType();
    const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
    const ConstantArrayType *Array = AST.getAsConstantArrayType(Type);
    const bool IsSimple = Record ? !Record->isUnion() && !Record->getNumBases() &&
                                       llvm::none_of(Record->fields(), std::mem_fn(&FieldDecl::isBitField))
                                 : Array && List.getNumInits() <= MaxElements;
    Nodes Steps = {store(Address, make(WF_HOST_UNKNOWN, {}, sizeOf(Type)), sizeOf(Type))};
    const llvm::SaveAndRestore Scope(Object, IsSimple ? Address : make(WF_HOST_UNKNOWN, Address));
    if (!IsSimple) return store(Address, unknown(List, sizeOf(Type)), sizeOf(Type));
    if (Array)
      for (const auto [I, Element] : llvm::enumerate(List.inits()))
        Steps.push_back(initialise(offset(Address, I * sizeOf(Array->getElementType())), *Element));
    else
      for (const auto [Field, Element] : llvm::zip(Record->fields(), List.inits()))
        Steps.push_back(initialise(member(Address, *Field), *Element));
    return make(WF_HOST_SEQUENCE, Steps);
  }

  Node construct(Node Address, const CXXConstructExpr &E) {
    const CXXConstructorDecl &Constructor = *E.getConstructor();
    const uint64_t Bytes = sizeOf(E);
    if (Constructor.isTrivial() && E.getNumArgs())
      return store(Address, load(value(*E.getArg(0)), Bytes), Bytes);
    Node Blank =
        store(Address, E.requiresZeroInitialization() ? constant(0, Bytes) : make(WF_HOST_UNKNOWN, {}, Bytes),
              Bytes);
    if (Constructor.isTrivial()) return Blank;
    Nodes Operands = {function(Constructor), Blank};
    for (const Expr *Argument : E.arguments()) Operands.push_back(value(*Argument));
    return make(E.getType()->isArrayType() ? WF_HOST_UNKNOWN : WF_HOST_CALL, Operands);
  }

  Node capture(Node Address, const LambdaExpr &Lambda) {
    Nodes Steps;
    for (const auto [Field, Initialiser] :
         llvm::zip(Lambda.getLambdaClass()->fields(), Lambda.capture_inits()))
      if (Initialiser) Steps.push_back(initialise(member(Address, *Field), *Initialiser));
    return make(WF_HOST_SEQUENCE, Steps);
  }

  // `Address` is evaluated more than once.
  Node initialise(Node Address, const Expr &E) {
    const llvm::SaveAndRestore Nesting(Depth, Depth + 1);
    if (E.isGLValue() || E.getType()->isScalarType() || Depth > MaxNesting)
      return store(Address, value(E), sizeOf(E));
    if (!isPlain(E.getType())) {
      if (const auto *Lambda = dyn_cast<LambdaExpr>(&E))
        return capture(make(WF_HOST_UNKNOWN, Address), *Lambda);
      return make(WF_HOST_UNKNOWN, {Address, isa<CXXConstructExpr, InitListExpr>(E) ? unknown(E) : value(E)});
    }
    if (const Expr *Inner = unwrapped(E); Inner) return initialise(Address, *Inner);
    if (const auto *List = dyn_cast<InitListExpr>(&E)) return initialiseList(Address, *List);
    if (const auto *Call = dyn_cast<CXXConstructExpr>(&E)) return construct(Address, *Call);
    if (const auto *Lambda = dyn_cast<LambdaExpr>(&E)) return capture(Address, *Lambda);
    return store(Address, value(E), sizeOf(E));
  }

  Node temporary(const Expr &E) {
    Node Address = variable();
    return make(WF_HOST_SEQUENCE, {initialise(Address, E), Address});
  }

  Node conversion(const CastExpr &E) {
    const Expr &From = *E.getSubExpr();
    const uint64_t Width = sizeOf(From);
    if (E.getCastKind() == CK_LValueToRValue) return load(value(From), sizeOf(E));
    if (E.getCastKind() == CK_NullToPointer)
      return make(WF_HOST_SEQUENCE, {value(From), constant(0, AddressBytes)});
    if (!isInteger(From.getType()) || !isInteger(E.getType()) || From.isGLValue())
      return unknown(E, sizeOf(E));
    if (E.getCastKind() == CK_IntegralToBoolean)
      return binary(WF_DO_NE, value(From), constant(0, Width), Width, 1);
    if (E.getCastKind() != CK_IntegralCast) return unknown(E, sizeOf(E));
    Node New = make(WF_HOST_CONVERT, value(From), sizeOf(E), Width);
    New->opcode = From.getType()->isSignedIntegerOrEnumerationType() ? WF_DO_SEXT : WF_DO_ZEXT;
    return New;
  }

  Node unary(const UnaryOperator &E) {
    const Expr &Operand = *E.getSubExpr();
    if (E.isIncrementDecrementOp()) {
      Node Address = make(WF_HOST_MODIFY, value(Operand), sizeOf(Operand.getType()));
      return E.isPrefix() ? Address : make(WF_HOST_SEQUENCE, {Address, make(WF_HOST_UNKNOWN, {}, sizeOf(E))});
    }
    if (E.getOpcode() == UO_LNot && isInteger(E.getType()))
      return make(WF_HOST_CHOICE, {value(Operand), constant(0, 1), constant(1, 1)});
    const bool IsPointerPlus = E.getOpcode() == UO_Plus && E.getType()->isPointerType();
    if (E.getOpcode() == UO_AddrOf || E.getOpcode() == UO_Deref || IsPointerPlus) return value(Operand);
    return unknown(E, sizeOf(E));
  }

  Node binaryOperator(const BinaryOperator &E) {
    Node Left = value(*E.getLHS()), Right = value(*E.getRHS());
    const QualType Type = E.getLHS()->getType();
    const BinaryOperatorKind Kind = E.getOpcode();
    if (Kind == BO_Comma) return make(WF_HOST_SEQUENCE, {Left, Right});
    if (Kind == BO_Assign) return store(Left, Right, sizeOf(Type));
    if (E.isCompoundAssignmentOp()) return make(WF_HOST_MODIFY, {Left, Right}, sizeOf(Type));
    if (Kind == BO_LAnd) return make(WF_HOST_CHOICE, {Left, Right, constant(0, 1)});
    if (Kind == BO_LOr) return make(WF_HOST_CHOICE, {Left, constant(1, 1), Right});
    const std::optional<wf_host_operator> Code = opcodeOf(Kind, Type->isSignedIntegerOrEnumerationType());
    if (!Code || !isInteger(Type) || !isInteger(E.getRHS()->getType()))
      return make(WF_HOST_UNKNOWN, {Left, Right}, sizeOf(E));
    if (Kind == BO_GT || Kind == BO_GE) std::swap(Left, Right);
    return binary(*Code, Left, Right, sizeOf(Type), sizeOf(E));
  }

  Node placed(Node Call, const CallExpr &E) {
    const SourceManager &Files = AST.getSourceManager();
    const SourceLocation At = Files.getExpansionLoc(E.getBeginLoc());
    if (const PresumedLoc Where = Files.getPresumedLoc(At); Where.isValid() && !Files.isInSystemHeader(At))
      Call->position = {Where.getFilename(), Where.getLine(), Where.getColumn()};
    const FunctionDecl *Callee = E.getDirectCallee();
    Call->differs_on_host = Callee && Callee->isTemplateInstantiation() && Unit.differsOnHost(*E.getCallee());
    return Call;
  }

  Node launch(const CUDAKernelCallExpr &E) {
    constexpr unsigned Settings = 3;
    const CallExpr &Configuration = *E.getConfig();
    if (Configuration.getNumArgs() < Settings) return unknown(E);
    Nodes Operands = {value(*E.getCallee())}, Steps;
    for (const auto [I, Setting] : llvm::enumerate(Configuration.arguments()))
      (I < Settings ? Operands : Steps).push_back(value(*Setting));
    for (const Expr *Argument : E.arguments()) Operands.push_back(value(*Argument));
    Steps.push_back(placed(make(WF_HOST_LAUNCH, Operands), E));
    return make(WF_HOST_SEQUENCE, Steps);
  }

  Node call(const CallExpr &E) {
    const FunctionDecl *Callee = E.getDirectCallee();
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
    const unsigned Builtin = Callee ? Callee->getBuiltinID() : 0;
    if (Builtin == Builtin::BImove || Builtin == Builtin::BIforward) return value(*E.getArg(0));
    const auto *Member = dyn_cast<CXXMemberCallExpr>(&E);
    if (Method ? Method->isVirtual() : Member != nullptr) return unknown(E, sizeOf(E));
    Nodes Operands = {Member ? function(*Method) : value(*E.getCallee())};
    if (Member) Operands.push_back(value(*Member->getImplicitObjectArgument()));
    for (const Expr *Argument : E.arguments()) Operands.push_back(value(*Argument));
    if (Method && Method->isTrivial() && isa<CXXOperatorCallExpr>(E) && E.getNumArgs() == 2)
      return store(Operands[1], load(Operands[2], sizeOf(E.getType())), sizeOf(E.getType()));
    Node Call = placed(make(WF_HOST_CALL, Operands, sizeOf(E)), E);
    return Callee && Callee->isNoReturn() ? stop(Call) : Call;
  }

  Node stop(Node Last) { return Body.is_opaque ? Last : make(WF_HOST_SEQUENCE, {Last, make(WF_HOST_STOP)}); }

  Node access(const MemberExpr &E) {
    if (const auto *Field = dyn_cast<FieldDecl>(E.getMemberDecl()))
      return referent(member(value(*E.getBase()), *Field), Field->getType());
    return make(WF_HOST_SEQUENCE, {make(WF_HOST_UNKNOWN, value(*E.getBase())), name(E, *E.getMemberDecl())});
  }

  // Its text lies outside the function's.
  Node defaultValue(const Expr &E) {
    return Unit.Text->differsOnHost(E.getSourceRange()) ? make(WF_HOST_UNKNOWN, value(E), sizeOf(E))
                                                        : value(E);
  }

  Node value(const Expr &E) {
    const llvm::SaveAndRestore Nesting(Depth, Depth + 1);
    Body.is_cut_short |= Depth > MaxNesting;
    if (Depth > MaxNesting || E.getType().isNull()) return make(WF_HOST_UNKNOWN);
    if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(&E)) {
      const llvm::SaveAndRestore Scope(This, Object);
      return defaultValue(*Default->getExpr());
    }
    if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(&E)) return defaultValue(*Default->getExpr());
    if (const Expr *Inner = unwrapped(E)) return value(*Inner);
    if (Node Constant = folded(E)) return Constant;
    if (const auto *Use = dyn_cast<DeclRefExpr>(&E);
        Use && (E.isGLValue() || isa<FunctionDecl>(Use->getDecl())))
      return name(E, *Use->getDecl());
    if (const auto *Use = dyn_cast<MemberExpr>(&E); Use && E.isGLValue()) return access(*Use);
    if (const auto *Cast = dyn_cast<CastExpr>(&E)) return conversion(*Cast);
    if (const auto *Operator = dyn_cast<UnaryOperator>(&E)) return unary(*Operator);
    if (const auto *Operator = dyn_cast<BinaryOperator>(&E)) return binaryOperator(*Operator);
    if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(&E)) return launch(*Launch);
    if (const auto *Call = dyn_cast<CallExpr>(&E)) return call(*Call);
    if (const auto *Kept = dyn_cast<MaterializeTemporaryExpr>(&E)) return temporary(*Kept->getSubExpr());
    if (const auto *Choice = dyn_cast<ConditionalOperator>(&E))
      return make(WF_HOST_CHOICE,
                  {value(*Choice->getCond()), value(*Choice->getTrueExpr()), value(*Choice->getFalseExpr())});
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&E);
        Element && Element->getBase()->getType()->isPointerType())
      return make(WF_HOST_ELEMENT, {value(*Element->getBase()), value(*Element->getIdx())}, AddressBytes,
                  sizeOf(E.getType()));
    if (isa<CXXConstructExpr, InitListExpr, LambdaExpr>(E) && E.isPRValue() && !E.getType()->isScalarType())
      return load(temporary(E), sizeOf(E));
    if (isa<ImplicitValueInitExpr>(E) && E.getType()->isScalarType() && !E.getType()->isMemberPointerType())
      return constant(0, sizeOf(E));
    if (isa<CXXThisExpr>(E) && This) return This;
    if (isa<CXXThrowExpr>(E)) return stop(unknown(E));
    IsIrregular |= isa<BinaryConditionalOperator, ChooseExpr, GenericSelectionExpr, BlockExpr>(E);
    return unknown(E, sizeOf(E));
  }

  Node declare(const DeclStmt &S) {
    Nodes Steps;
    for (const Decl *Declared : S.decls()) {
      const auto *Variable = dyn_cast<VarDecl>(Declared);
      if (!Variable) continue;
      const bool IsTracked = !Body.is_opaque && Variable->getKind() == Decl::Var &&
                             Variable->hasLocalStorage() && isPlain(Variable->getType());
      Node Address = IsTracked ? Addresses[Variable] = variable() : make(WF_HOST_UNKNOWN, {}, AddressBytes);
      const uint64_t Bytes = sizeOf(Variable->getType());
      Steps.push_back(Variable->hasInit() ? initialise(Address, *Variable->getInit())
                                          : store(Address, make(WF_HOST_UNKNOWN, {}, Bytes), Bytes));
    }
    return make(WF_HOST_SEQUENCE, Steps);
  }

  Node sequence(ArrayRef<const Stmt *> Statements) {
    Nodes Steps;
    for (const Stmt *Step : Statements) Steps.push_back(statement(Step));
    return make(WF_HOST_SEQUENCE, Steps);
  }

  // `Head` holds what comes before the test in each round, and ends in the test or in null.
  Node loop(ArrayRef<const Stmt *> Start, ArrayRef<const Stmt *> Head, ArrayRef<const Stmt *> Inner,
            const Stmt *Step) {
    Node First = sequence(Start), Test = sequence(Head);
    Node Round = make(WF_HOST_SEQUENCE, {Head.back() ? breakUnless(Test) : Test, sequence(Inner)});
    return make(WF_HOST_SEQUENCE, {First, make(WF_HOST_LOOP, {Round, statement(Step)})});
  }

  Node branchTable(const SwitchStmt &S) {
    Nodes Children = {sequence({S.getInit(), S.getConditionVariableDeclStmt(), S.getCond()})};
    const auto *Block = dyn_cast<CompoundStmt>(S.getBody());
    IsIrregular |= !Block || !isInteger(S.getCond()->getType());
    if (IsIrregular) return nothing();
    for (const Stmt *Child : Block->body()) {
      while (const auto *Label = dyn_cast<SwitchCase>(Child)) {
        const auto *Case = dyn_cast<CaseStmt>(Label);
        IsIrregular |= Case && (Case->getRHS() || Unit.differsOnHost(*Case->getLHS()));
        Children.push_back(Case ? make(WF_HOST_CASE, {}, sizeOf(*S.getCond()),
                                       Case->getLHS()->EvaluateKnownConstInt(AST).getZExtValue())
                                : make(WF_HOST_DEFAULT));
        Child = Label->getSubStmt();
      }
      Children.push_back(statement(Child));
    }
    return make(WF_HOST_SWITCH, Children);
  }

  Node statement(const Stmt *S) {
    if (!S) return nothing();
    if (const auto *E = dyn_cast<Expr>(S)) return value(*E);
    const llvm::SaveAndRestore Nesting(Depth, Depth + 1);
    Body.is_cut_short |= Depth > MaxNesting;
    if (Depth > MaxNesting) return nothing();
    if (const auto *Declarations = dyn_cast<DeclStmt>(S)) return declare(*Declarations);
    if (const auto *Region = dyn_cast<CapturedStmt>(S); Region && Body.is_opaque)
      return statement(Region->getCapturedStmt());
    if (Body.is_opaque || isa<AsmStmt>(S)) return unknown(*S);
    if (isa<CompoundStmt, AttributedStmt, NullStmt>(S)) return sequence(llvm::to_vector(S->children()));
    if (const auto *If = dyn_cast<IfStmt>(S); If && If->getCond())
      return make(WF_HOST_CHOICE,
                  {sequence({If->getInit(), If->getConditionVariableDeclStmt(), If->getCond()}),
                   statement(If->getThen()), statement(If->getElse())});
    if (const auto *For = dyn_cast<ForStmt>(S))
      return loop(For->getInit(), {For->getConditionVariableDeclStmt(), For->getCond()}, For->getBody(),
                  For->getInc());
    if (const auto *For = dyn_cast<CXXForRangeStmt>(S))
      return loop({For->getInit(), For->getRangeStmt(), For->getBeginStmt(), For->getEndStmt()},
                  For->getCond(), {For->getLoopVarStmt(), For->getBody()}, For->getInc());
    if (const auto *While = dyn_cast<WhileStmt>(S))
      return loop({}, {While->getConditionVariableDeclStmt(), While->getCond()}, While->getBody(), nullptr);
    if (const auto *Do = dyn_cast<DoStmt>(S))
      return make(WF_HOST_LOOP, {statement(Do->getBody()), breakUnless(value(*Do->getCond()))});
    if (const auto *Switch = dyn_cast<SwitchStmt>(S)) return branchTable(*Switch);
    if (const auto *Return = dyn_cast<ReturnStmt>(S))
      return make(WF_HOST_RETURN, statement(Return->getRetValue()));
    if (isa<BreakStmt>(S)) return make(WF_HOST_BREAK);
    if (isa<ContinueStmt>(S)) return make(WF_HOST_CONTINUE);
    IsIrregular = true;
    return nothing();
  }

  void bindCaptures(const CXXRecordDecl &Closure) {
    llvm::DenseMap<const ValueDecl *, FieldDecl *> Fields;
    FieldDecl *CapturedThis = nullptr;
    Closure.getCaptureFields(Fields, CapturedThis);
    for (const auto &[Captured, Field] : Fields) {
      // `name` looks through a captured reference itself.
      Node Address = member(This, *Field);
      const bool HoldsAddress = Field->getType()->isReferenceType();
      if (Captured->getType()->isReferenceType())
        Addresses[Captured] = HoldsAddress ? Address : store(variable(), Address, AddressBytes);
      else
        Addresses[Captured] = HoldsAddress ? load(Address, AddressBytes) : Address;
    }
    Node Outer = CapturedThis ? member(This, *CapturedThis) : nullptr;
    This = Outer && CapturedThis->getType()->isPointerType() ? load(Outer, AddressBytes) : Outer;
  }

  void bindParameters() {
    const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
    if (Method && Method->isImplicitObjectMemberFunction()) This = Object = load(variable(), AddressBytes);
    for (const ParmVarDecl *Parameter : Function.parameters()) {
      Node Address = variable();
      if (isPlain(Parameter->getType())) Addresses[Parameter] = Address;
    }
    Body.parameter_count = Body.variable_count;
    if (This && Method->getParent()->isLambda()) bindCaptures(*Method->getParent());
  }

public:
  Translator(Session &Unit, const FunctionDecl &Function) : Unit(Unit), AST(Unit.AST), Function(Function) {}

  wf_host_body translate(bool IsOpaque) {
    const FunctionTemplateDecl *Template = Function.getPrimaryTemplate();
    Body.differs_on_host =
        Unit.Text->differsOnHost(Function.getSourceRange()) ||
        (Template && Unit.Text->differsOnHost(Template->getTemplateParameters()->getSourceRange()));
    Body.is_opaque = IsOpaque || Body.differs_on_host;
    if (!Body.is_opaque) bindParameters();
    Nodes Steps;
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
      for (const CXXCtorInitializer *Step : Constructor->inits()) {
        Node Self = This ? This : make(WF_HOST_UNKNOWN);
        Steps.push_back(
            initialise(Step->getMember() ? member(Self, *Step->getMember()) : make(WF_HOST_UNKNOWN, Self),
                       *Step->getInit()));
      }
    Steps.push_back(statement(Function.getBody()));
    Body.root = make(WF_HOST_SEQUENCE, Steps);
    return IsIrregular && !Body.is_opaque ? Translator(Unit, Function).translate(true) : Body;
  }
};

} // namespace

const wf_host_body *wf_body_of_host_function(const wf_host_function *function) {
  Session &Unit = *Session::current();
  const FunctionDecl *Definition = nullptr;
  if (!static_cast<const FunctionDecl *>(function->declaration)->getBody(Definition)) return nullptr;
  if (const wf_host_body *Known = Unit.Bodies.lookup(Definition)) return Known;
  // Another file may replace a weak function.
  return Unit.Bodies[Definition] = Unit.keep(Translator(Unit, *Definition).translate(Definition->isWeak()));
}
