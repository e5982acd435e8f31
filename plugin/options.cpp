#include "options.h"

#include <llvm/Support/CommandLine.h>

#include <array>
#include <optional>

using namespace llvm;

namespace {

using Shape = std::array<unsigned, 3>;

std::optional<Shape> parseShape(StringRef Text) {
  SmallVector<StringRef> Parts;
  Text.split(Parts, ',');
  Shape Extent = {1, 1, 1};
  if (Parts.size() > Extent.size()) return std::nullopt;
  uint64_t Threads = 1;
  for (size_t I = 0; I < Parts.size(); ++I) {
    if (Parts[I].getAsInteger(10, Extent[I])) return std::nullopt;
    Threads *= Extent[I];
    if (Threads < 1 || Threads > 1024) return std::nullopt;
  }
  return Extent;
}

struct ShapeParser : cl::parser<std::string> {
  using parser::parser;

  static bool parse(cl::Option &Option, StringRef /*Name*/, StringRef Text, std::string &Result) {
    Result = Text.str();
    return !parseShape(Text) &&
           Option.error("'" + Text + "' is not a block shape X[,Y[,Z]] of 1 to 1024 threads");
  }
};

cl::opt<wf_mode> Mode("warpfence-mode", cl::desc("What warpfence does with a hazard"), cl::init(WF_MODE_FIX),
                      cl::values(clEnumValN(WF_MODE_FIX, "fix", "Repair it"),
                                 clEnumValN(WF_MODE_CHECK, "check", "Warn and change nothing"),
                                 clEnumValN(WF_MODE_OFF, "off", "Do not look")));
cl::opt<wf_layout_mode> Layout("warpfence-layout", cl::desc("When warpfence packs shared memory"),
                               cl::init(WF_LAYOUT_AUTO),
                               cl::values(clEnumValN(WF_LAYOUT_AUTO, "auto", "When it pays"),
                                          clEnumValN(WF_LAYOUT_ALWAYS, "always", "To the minimum"),
                                          clEnumValN(WF_LAYOUT_OFF, "off", "Never")));
cl::opt<bool> Strict("warpfence-strict", cl::desc("Go by the letter of the PTX manual"));
cl::opt<std::string, false, ShapeParser> Block("warpfence-block", cl::desc("The block shape of every kernel"),
                                               cl::value_desc("X,Y,Z"));
cl::opt<std::string> Report("warpfence-report", cl::desc("Write JSON, SARIF and HTML reports"),
                            cl::value_desc("folder"));

cl::opt<bool> Dump("warpfence-dump", cl::desc("Print the program that models each kernel"), cl::Hidden);

} // namespace

wf_options warpfence::commandLineOptions() {
  wf_options Options{};
  Options.mode = Mode;
  Options.layout = Layout;
  Options.jobs = WF_JOB_ALL;
  Options.strict = Strict;
  Options.dump = Dump;
  llvm::copy(parseShape(Block).value_or(Shape{}), Options.block);
  Options.report_folder = Report.getNumOccurrences() ? Report.c_str() : nullptr;
  return Options;
}
