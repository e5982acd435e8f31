// Where the statements of a function begin and end in the file as it is stored.
#include "observer/session.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

using namespace clang;
using warpfence::Session;

namespace {

constexpr unsigned MaxNesting = 256;

bool isLoop(const Stmt &Node) { return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Node); }

bool jumpsOut(const Stmt *Node, bool InLoop, bool InSwitch, unsigned Depth) {
  if (!Node || isa<Expr>(Node)) return false;
  if (Depth > MaxNesting || isa<ReturnStmt, GotoStmt, IndirectGotoStmt>(Node)) return true;
  if (isa<BreakStmt>(Node)) return !InLoop && !InSwitch;
  if (isa<ContinueStmt>(Node)) return !InLoop;
  return llvm::any_of(Node->children(), [&](const Stmt *Child) {
    return jumpsOut(Child, InLoop || isLoop(*Node), InSwitch || isa<SwitchStmt>(Node), Depth + 1);
  });
}

const Stmt *withoutLabels(const Stmt *Node) {
  while (isa<SwitchCase, LabelStmt>(Node))
    Node = isa<LabelStmt>(Node) ? cast<LabelStmt>(Node)->getSubStmt() : cast<SwitchCase>(Node)->getSubStmt();
  return Node;
}

SmallVector<const Stmt *, 2> bodiesOf(const Stmt &Node) {
  if (const auto *If = dyn_cast<IfStmt>(&Node)) return {If->getThen(), If->getElse()};
  if (const auto *Do = dyn_cast<DoStmt>(&Node)) return {Do->getBody()};
  if (!isLoop(Node) && !isa<SwitchStmt>(Node)) return {};
  const Stmt *Last = nullptr;
  for (const Stmt *Child : Node.children()) Last = Child;
  return {Last};
}

struct Reader {
  Session &Unit;
  const SourceManager &Files;
  const LangOptions &Language;
  FileID File;
  wf_statement Common; // what the function's statements share
  std::vector<const wf_statement *> &Found;

  SourceLocation beginOf(const Stmt &Node) const { return Files.getExpansionLoc(Node.getBeginLoc()); }
  SourceLocation lastOf(const Stmt &Node) const { return Files.getExpansionRange(Node.getEndLoc()).getEnd(); }
  bool opensMacro(SourceLocation At) const {
    return At.isFileID() || Lexer::isAtStartOfMacroExpansion(At, Files, Language);
  }
  bool closesMacro(SourceLocation At) const {
    return At.isFileID() || Lexer::isAtEndOfMacroExpansion(At, Files, Language);
  }

  wf_boundary boundary(SourceLocation At, bool IsHidden) const {
    const unsigned Offset = Files.getFileOffset(At);
    return {Offset, Files.getLineNumber(File, Offset), Files.getColumnNumber(File, Offset), IsHidden};
  }

  // Clang leaves the semicolon out of most statements.
  SourceLocation endOf(const Stmt &Node) const {
    const SourceLocation Last = lastOf(Node);
    const std::optional<Token> Next = Lexer::findNextToken(Last, Files, Language);
    const bool TakesNext = *Files.getCharacterData(Last) != ';' && Next && Next->is(tok::semi);
    return TakesNext ? Next->getEndLoc() : Lexer::getLocForEndOfToken(Last, 0, Files, Language);
  }

  // As in a `#pragma unroll` with an #endif between it and its loop.
  bool hasGuardedPragma(const Stmt &Node) const {
    const auto *Marked = dyn_cast<AttributedStmt>(&Node);
    if (!Marked) return false;
    const StringRef Between = Files.getBufferData(File).slice(
        Files.getFileOffset(beginOf(Node)), Files.getFileOffset(beginOf(*Marked->getSubStmt())));
    return Between.contains("endif");
  }

  wf_statement *add(const Stmt &Node, const wf_statement *Parent, bool IsBody, unsigned Depth) {
    const SourceLocation Begin = beginOf(Node), Last = lastOf(Node);
    if (Depth > MaxNesting || Files.getFileID(Begin) != File || Files.getFileID(Last) != File) return nullptr;
    wf_statement &New = *Unit.keep(Common);
    New.parent = Parent;
    New.is_block = isa<CompoundStmt>(Node) && Node.getBeginLoc().isFileID();
    New.is_bare_body = IsBody && !New.is_block;
    const auto *If = dyn_cast<IfStmt>(&Node);
    New.lacks_else = If && !If->getElse() && isa<CompoundStmt>(If->getThen()) && If->getEndLoc().isFileID();
    New.jumps_out = jumpsOut(&Node, false, false, Depth);
    New.begin = boundary(Begin, (!isa<AttributedStmt>(Node) && !opensMacro(Node.getBeginLoc())) ||
                                    hasGuardedPragma(Node));
    // In a block, what follows the statement in the same macro is merged with it.
    const bool IsInWrittenBlock = !IsBody && Parent && Parent->is_block;
    New.end = boundary(endOf(Node), !IsInWrittenBlock && !closesMacro(Node.getEndLoc()));
    New.indentation = Unit.keepText(Lexer::getIndentationForLine(Begin, Files));
    Found.push_back(&New);
    const bool IsOneMacro =
        Node.getBeginLoc().isMacroID() && Begin == Files.getExpansionLoc(Node.getEndLoc());
    if (!IsOneMacro) addChildren(*Node.stripLabelLikeStatements(), New, Depth + 1);
    return &New;
  }

  void addChildren(const Stmt &Node, const wf_statement &Parent, unsigned Depth) {
    for (const Stmt *Body : bodiesOf(Node))
      if (Body) add(*Body, &Parent, true, Depth);
    if (!isa<CompoundStmt>(Node)) return;
    wf_statement *Previous = nullptr;
    for (const Stmt *Child : Node.children()) {
      Child = withoutLabels(Child);
      if (!Previous || Files.getFileOffset(beginOf(*Child)) >= Previous->end.offset) {
        Previous = add(*Child, &Parent, false, Depth);
        continue;
      }
      if (Files.getFileID(lastOf(*Child)) == File) Previous->end = boundary(endOf(*Child), false);
      Previous->jumps_out |= jumpsOut(Child, false, false, Depth);
    }
  }
};

void sortFunctionsByFile(Session &Unit) {
  llvm::DenseSet<const FunctionDecl *> Seen;
  for (const FunctionDecl *Function : Unit.index().Definitions) {
    if (const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern()) Function = Pattern;
    const Stmt *Body = Function->getBody();
    if (Body && !Function->isDefaulted() && Body->getBeginLoc().isFileID() && Seen.insert(Function).second)
      Unit.Written[Unit.AST.getSourceManager().getFileID(Body->getBeginLoc())].push_back(Function);
  }
}

// A lambda is a function within a function.
const FunctionDecl *innermostFunction(Session &Unit, SourceLocation At) {
  if (Unit.Written.empty()) sortFunctionsByFile(Unit);
  const FunctionDecl *Best = nullptr;
  for (const FunctionDecl *Function : Unit.Written[Unit.AST.getSourceManager().getFileID(At)]) {
    const SourceRange Body = Function->getBody()->getSourceRange();
    if (At < Body.getBegin() || Body.getEnd() < At) continue;
    if (!Best || Best->getBody()->getBeginLoc() < Body.getBegin()) Best = Function;
  }
  return Best;
}

} // namespace

SourceLocation Session::locate(wf_source_position Position) {
  if (!Position.line || !Position.file) return {};
  SourceManager &Files = AST.getSourceManager();
  const auto [Known, IsNew] = FileIDs.try_emplace(Position.file);
  if (IsNew)
    if (const OptionalFileEntryRef Entry = Files.getFileManager().getOptionalFileRef(Position.file))
      Known->second = Files.translateFile(*Entry);
  const FileID File = Known->second;
  if (File.isInvalid()) return {};
  const SourceLocation At = Files.translateLineCol(File, Position.line, std::max(Position.column, 1U));
  return At.isValid() && Files.getPresumedLineNumber(At) == Position.line ? At : SourceLocation();
}

bool wf_is_in_system_header(wf_source_position position) {
  Session *Unit = Session::current();
  const SourceLocation At = Unit ? Unit->locate(position) : SourceLocation();
  return At.isValid() && Unit->AST.getSourceManager().isInSystemHeader(At);
}

const wf_statement *wf_statement_at(wf_source_position position) {
  Session *Unit = Session::current();
  const SourceLocation At = Unit && position.column ? Unit->locate(position) : SourceLocation();
  const FunctionDecl *Function = At.isValid() ? innermostFunction(*Unit, At) : nullptr;
  if (!Function) return nullptr;
  const SourceManager &Files = Unit->AST.getSourceManager();
  const auto [File, Offset] = Files.getDecomposedLoc(At);
  const auto [Entry, IsNew] = Unit->Statements.try_emplace(Function->getBody());
  if (IsNew) {
    const auto *Host = Function->getAttr<CUDAHostAttr>();
    wf_statement Common{};
    Common.file = Unit->keepText(Files.getFilename(At));
    Common.is_in_system_header = Files.isInSystemHeader(At);
    Common.is_also_host_code = Host && !Host->isImplicit();
    Reader{*Unit, Files, Unit->AST.getLangOpts(), File, Common, Entry->second}.add(*Function->getBody(),
                                                                                   nullptr, false, 0);
  }
  // A statement comes before those inside it.
  for (const wf_statement *Statement : llvm::reverse(Entry->second))
    if (Statement->begin.offset <= Offset && Offset < Statement->end.offset) return Statement;
  return nullptr;
}
