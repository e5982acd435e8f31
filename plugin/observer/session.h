// The observer's view of one device compilation. Nothing is read from the AST until the pass asks.
#ifndef WF_OBSERVER_SESSION_H
#define WF_OBSERVER_SESSION_H

#include "observer/host_code.h"

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Allocator.h>

#include <memory>
#include <vector>

namespace clang {
class ASTContext;
class Decl;
class FunctionDecl;
class Preprocessor;
class Stmt;
} // namespace clang

namespace warpfence {

// The device compilation parses the host's code with __CUDA_ARCH__ defined, and so not as the host does. This
// tells which text may read differently there.
class Conditionals {
public:
  static std::unique_ptr<Conditionals> watch(clang::Preprocessor &Source);
  virtual ~Conditionals() = default;

  virtual bool differsOnHost(clang::SourceRange Range) = 0;
  // Whether such text may use the name, itself or through macros and the `Templates`.
  virtual bool hides(llvm::StringRef Name,
                     llvm::ArrayRef<std::pair<llvm::StringRef, clang::SourceRange>> Templates) = 0;
};

// The functions of the translation unit, with templates instantiated.
struct Index {
  std::vector<const clang::FunctionDecl *> Definitions;
  llvm::StringMap<const clang::FunctionDecl *> Kernels; // by symbol
  std::vector<const wf_host_function *> Launching;
};

struct Session {
  clang::ASTContext &AST;
  std::unique_ptr<Conditionals> Text;
  llvm::BumpPtrAllocator Memory;
  std::unique_ptr<Index> Functions;
  llvm::DenseMap<const clang::FunctionDecl *, wf_host_function *> HostFunctions;
  llvm::DenseMap<const clang::FunctionDecl *, const wf_host_body *> Bodies;
  llvm::DenseMap<const clang::Decl *, bool> DiffersOnHost;
  llvm::DenseMap<const clang::Stmt *, std::vector<const wf_statement *>> Statements; // by function body
  llvm::DenseMap<clang::FileID, std::vector<const clang::FunctionDecl *>> Written;   // functions, by file
  llvm::StringMap<clang::FileID> FileIDs;

  Session(clang::ASTContext &AST, clang::Preprocessor &Source)
      : AST(AST), Text(Conditionals::watch(Source)) {}

  // Null unless clang is compiling device code from source.
  static Session *current();

  const Index &index();
  wf_host_function &hostFunction(const clang::FunctionDecl &Function);
  // Whether an expression rests on a declaration whose text differs on the host.
  bool differsOnHost(const clang::Stmt &Expression);
  // Invalid for a position that is in no file, as after #line.
  clang::SourceLocation locate(wf_source_position Position);

  template <class T> T *keep(const T &Value) { return new (Memory.Allocate<T>()) T(Value); }
  const char *keepText(llvm::StringRef Bytes) {
    char *Copy = Memory.Allocate<char>(Bytes.size() + 1);
    *llvm::copy(Bytes, Copy) = 0;
    return Copy;
  }
};

} // namespace warpfence

#endif
