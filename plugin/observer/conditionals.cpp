// Finds the text that the host's compilation may read differently:
//
//   #ifdef __CUDA_ARCH__      this group of lines, from #if to #endif,
//   #define THREADS 256       and each use of THREADS,
//   #endif                    and each group whose condition names THREADS.
#include "observer/session.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSet.h>

using namespace clang;

namespace {

using Directives = std::vector<std::pair<SourceLocation, SourceLocation>>; // each with its group's #if

struct Recorder final : PPCallbacks {
  Directives Branches, Ends;

  void Elif(SourceLocation At, SourceRange /*Condition*/, ConditionValueKind /*Value*/,
            SourceLocation If) override {
    Branches.emplace_back(At, If);
  }
  void Endif(SourceLocation At, SourceLocation If) override { Ends.emplace_back(At, If); }
};

class Groups final : public warpfence::Conditionals {
  Preprocessor &Source;
  const SourceManager &Files;
  const Recorder *Seen;
  bool IsRead = false, AreNamesRead = false, HidesAFile = false;
  llvm::DenseMap<FileID, SmallVector<std::pair<unsigned, unsigned>>> Spans; // of the groups that differ
  std::vector<SourceRange> UsersGroups;
  llvm::StringSet<> Redefined, Hidden;
  llvm::StringMap<bool> Macros;

  // Visits the tokens of a range, or with no end those of one line, until `Visit` returns true.
  bool anyToken(SourceRange Range, llvm::function_ref<bool(const Token &)> Visit) const {
    const auto [File, Begin] = Files.getDecomposedLoc(Range.getBegin());
    const std::optional<StringRef> Bytes = Files.getBufferDataOrNone(File);
    if (!Bytes) return false;
    Lexer Reader(Files.getLocForStartOfFile(File), Source.getLangOpts(), Bytes->begin(),
                 Bytes->begin() + Begin, Bytes->end());
    Token Next;
    for (bool IsFirst = true;; IsFirst = false) {
      Reader.LexFromRawLexer(Next);
      const bool IsPast =
          Range.getEnd().isValid() ? Range.getEnd() < Next.getLocation() : !IsFirst && Next.isAtStartOfLine();
      if (Next.is(tok::eof) || IsPast) return false;
      if (Visit(Next)) return true;
    }
  }

  static StringRef nameOf(const Token &Word) {
    return Word.is(tok::raw_identifier) ? Word.getRawIdentifier() : StringRef();
  }

  SmallVector<const MacroInfo *> definitionsOf(StringRef Name) const {
    SmallVector<const MacroInfo *> All;
    const auto Known = Source.getIdentifierTable().find(Name);
    if (Known == Source.getIdentifierTable().end()) return All;
    for (const MacroDirective *Step = Source.getLocalMacroDirectiveHistory(Known->second); Step;
         Step = Step->getPrevious())
      if (const auto *Definition = dyn_cast<DefMacroDirective>(Step)) All.push_back(Definition->getInfo());
    return All;
  }

  bool macroDiffers(StringRef Name) {
    if (Name.starts_with("__CUDA_ARCH") || Redefined.contains(Name)) return true;
    const SmallVector<const MacroInfo *> Definitions = definitionsOf(Name);
    if (Definitions.empty()) return false;
    if (const auto [Entry, IsNew] = Macros.try_emplace(Name, false); !IsNew) return Entry->second;
    for (const MacroInfo *Definition : Definitions) {
      const bool UsesOne = llvm::any_of(Definition->tokens(), [&](const Token &Word) {
        return Word.getIdentifierInfo() && macroDiffers(Word.getIdentifierInfo()->getName());
      });
      if (UsesOne || touchesGroup(Definition->getDefinitionLoc())) return Macros[Name] = true;
    }
    return false;
  }

  bool namesMacro(SourceRange Range) {
    return anyToken(Range, [&](const Token &Word) { return macroDiffers(nameOf(Word)); });
  }

  bool touchesGroup(SourceRange Range) const {
    if (Range.isInvalid()) return false;
    const auto [File, Begin] = Files.getDecomposedLoc(Range.getBegin());
    const unsigned End = Files.getFileOffset(Range.getEnd());
    if (const auto InFile = Spans.find(File); InFile != Spans.end())
      for (const auto &[From, To] : InFile->second)
        if (From <= End && Begin <= To) return true;
    // A system header means the same wherever it is first included.
    return !Files.isInSystemHeader(Range.getBegin()) &&
           touchesGroup(Files.getExpansionLoc(Files.getIncludeLoc(File)));
  }

  void addGroup(SourceRange Group) {
    Spans[Files.getFileID(Group.getBegin())].emplace_back(Files.getFileOffset(Group.getBegin()),
                                                          Files.getFileOffset(Group.getEnd()));
    const bool IsUsers = !Files.isInSystemHeader(Group.getBegin());
    if (IsUsers) UsersGroups.push_back(Group);
    StringRef Previous;
    anyToken(Group, [&](const Token &Word) {
      if (Previous == "define" || Previous == "undef") Redefined.insert(nameOf(Word));
      HidesAFile |= IsUsers && Previous == "include" && Word.is(tok::string_literal);
      Previous = nameOf(Word);
      return false;
    });
    Redefined.erase("");
    Macros.clear();
  }

  void readGroups() {
    if (std::exchange(IsRead, true)) return;
    llvm::DenseMap<SourceLocation, SmallVector<SourceLocation, 2>> Branches;
    for (const auto &[At, If] : Seen->Branches) Branches[If].push_back(At);
    // A group ends before the groups that its macros decide, unless it holds them.
    for (const auto &[End, If] : Seen->Ends) {
      SmallVector<SourceLocation, 2> Conditions = Branches.lookup(If);
      Conditions.push_back(If);
      if (llvm::any_of(Conditions, [&](SourceLocation At) { return namesMacro({At, SourceLocation()}); }))
        addGroup({If, End});
    }
  }

  void readHiddenNames(ArrayRef<std::pair<StringRef, SourceRange>> Templates) {
    if (std::exchange(AreNamesRead, true) || UsersGroups.empty()) return;
    llvm::StringMap<SmallVector<SourceRange, 1>> TextOf;
    for (const auto &[Name, Range] : Templates) TextOf[Name].push_back(Range);
    std::vector<StringRef> Pending;
    auto Add = [&](StringRef Name) {
      if (!Name.empty() && Hidden.insert(Name).second) Pending.push_back(Name);
      return false;
    };
    auto AddAll = [&](SourceRange Range) {
      anyToken(Files.getExpansionRange(Range).getAsRange(),
               [&](const Token &Word) { return Add(nameOf(Word)); });
    };
    llvm::for_each(UsersGroups, AddAll);
    while (!Pending.empty()) {
      const StringRef Name = Pending.back();
      Pending.pop_back();
      llvm::for_each(TextOf.lookup(Name), AddAll);
      for (const MacroInfo *Definition : definitionsOf(Name))
        for (const Token &Word : Definition->tokens())
          if (Word.getIdentifierInfo()) Add(Word.getIdentifierInfo()->getName());
    }
  }

public:
  explicit Groups(Preprocessor &Source) : Source(Source), Files(Source.getSourceManager()) {
    auto Callbacks = std::make_unique<Recorder>();
    Seen = Callbacks.get();
    Source.addPPCallbacks(std::move(Callbacks));
  }

  bool differsOnHost(SourceRange Range) override {
    if (Range.isInvalid()) return false;
    readGroups();
    Range = Files.getExpansionRange(Range).getAsRange();
    // The directives of a precompiled header were not seen.
    if (Files.isLoadedSourceLocation(Range.getBegin())) return !Files.isInSystemHeader(Range.getBegin());
    return !Files.isWrittenInSameFile(Range.getBegin(), Range.getEnd()) || touchesGroup(Range) ||
           namesMacro(Range);
  }

  bool hides(StringRef Name, ArrayRef<std::pair<StringRef, SourceRange>> Templates) override {
    readGroups();
    readHiddenNames(Templates);
    return HidesAFile || Hidden.contains(Name);
  }
};

} // namespace

std::unique_ptr<warpfence::Conditionals> warpfence::Conditionals::watch(Preprocessor &Source) {
  return std::make_unique<Groups>(Source);
}
