#include "codegen/library/FortranInitializers.h"

#include "codegen/library/FortranText.h"

#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;
using namespace graupel;

// {0} the initialiser, {1} its arguments, {2} their declarations, {3} NAME, {4} a USE statement,
// {5} an interface. Only in a procedure of another name can the original have its own.
static constexpr const char *kWrapper = R"(
  ! Runs the original. Call it outside parallel regions.
  subroutine {0}({1})
{2}    call @original|{0}@({1})
    call @{3}_refresh@()
  end subroutine

  subroutine @original|{0}@({1})
{4}{2}{5}    call {0}({1})
  end subroutine
)";

// {0} the initialiser, {1} its arguments, {2} its binding, {3} their declarations.
static constexpr const char *kInterface = R"(    interface
    subroutine {0}({1}){2}
    import
{3}    end subroutine
    end interface
)";

FortranInitializers::FortranInitializers(const Signature &signature) {
  bool keepsTables = signature.gpu && any_of(signature.dummies, [](const Dummy &dummy) {
                       return dummy.flags & GRAUPEL_STEADY;
                     });
  std::set<std::string> lines;
  for (const sdf::SourceProcedure &init : signature.source.inits) {
    if (!init.onlyOnHost)
      continue;
    modules.push_back(init.module);
    bool isExternal = init.module.empty();
    std::string use =
        isExternal ? "" : formatv("  use {0}, only: {1}\n", init.module, init.name).str();
    if (!init.prototype || !(keepsTables || isExternal)) {
      lines.insert(use);
      declarations += isExternal ? "  external :: " + init.name + "\n" : "";
      continue;
    }

    std::string own, original;
    for (const sdf::Declaration &dummy : *init.prototype) {
      std::string derived;
      if (!dummy.derived.empty()) {
        derived = formatv("@init_type_{0}|{1}@", dummy.derived, dummy.module);
        modules.push_back(dummy.module);
        lines.insert(
            formatv("  use {0}, only: {1} => {2}\n", dummy.module, derived, dummy.derived));
      }
      original += FortranText::declare(dummy, derived);
      sdf::Declaration byReference = dummy;
      erase(byReference.attributes, "value");
      own += FortranText::declare(byReference, derived);
    }
    std::string list =
        join(map_range(*init.prototype, [](auto &dummy) { return dummy.name; }), ", ");
    std::string binding = init.label.empty() ? "" : " bind(c, name=\"" + init.label + "\")";
    procedures +=
        formatv(kWrapper, init.name, list, own, signature.library, isExternal ? "" : "  " + use,
                isExternal ? formatv(kInterface, init.name, list, binding, original).str() : "");
  }
  uses = join(lines, "");
}
