#include "frontend/sources/HostCompiler.h"

#include "ir/support/Workshop.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace graupel;
using namespace graupel::frontend;

static bool isX86() { return Triple(LLVM_HOST_TRIPLE).isX86(); }

/// What a compiler prints, in a folder that holds an empty empty.F90. Nothing if it cannot run.
static std::string ask(ArrayRef<std::string> command) {
  Workshop workshop;
  if (errorToBool(workshop.open()) || errorToBool(workshop.write("empty.F90", "")))
    return "";
  return expectedToOptional(workshop.run(command)).value_or("");
}

static std::optional<Vendor> findVendor(StringRef text) {
  static constexpr std::pair<StringLiteral, Vendor> kSigns[] = {
      {"gfortran", Vendor::Gnu}, {"gnu fortran", Vendor::Gnu}, {"flang", Vendor::Flang},
      {"ifort", Vendor::Intel},  {"ifx", Vendor::Intel},       {"nvfortran", Vendor::Nvidia},
      {"pgf", Vendor::Nvidia}};
  for (auto [sign, vendor] : kSigns)
    if (text.contains_insensitive(sign))
      return vendor;
  return std::nullopt;
}

std::optional<HostCompiler> HostCompiler::identify(StringRef command) {
  SmallString<128> path = command;
  if (command.contains('/')) // It runs in another folder.
    std::ignore = sys::fs::make_absolute(path);
  std::optional<Vendor> vendor = findVendor(sys::path::filename(command));
  if (!vendor)
    vendor = findVendor(ask({path.str().str(), "--version"}));
  return vendor ? std::optional(HostCompiler{*vendor, path.str().str()}) : std::nullopt;
}

bool HostCompiler::hasExtendedReals() const {
  return isX86() && (vendor == Vendor::Gnu || vendor == Vendor::Flang);
}

/// `name=text` for each, with blanks between.
static std::string listMacros(const HostCompiler &compiler) {
  std::string system =
      isX86() ? " __linux__=1 __x86_64=1 __x86_64__=1" : " __linux__=1 __aarch64__=1";
  switch (compiler.vendor) {
  case Vendor::Gnu:
    return "__GFORTRAN__=1 _LANGUAGE_FORTRAN=1 __GNUC__=12 __GNUC_MINOR__=1 __GNUC_PATCHLEVEL__=0";
  case Vendor::Flang:
    return "__flang__=1 __flang_major__=" + utostr(LLVM_VERSION_MAJOR) +
           " __flang_minor__=" + utostr(LLVM_VERSION_MINOR) +
           " __flang_patchlevel__=" + utostr(LLVM_VERSION_PATCH) + system;
  case Vendor::Intel:
    system += " __linux=1 __unix=1 __unix__=1";
    return sys::path::filename(compiler.command).contains("ifort")
               ? "__INTEL_COMPILER=2021" + system
               : "__INTEL_COMPILER=20250000 __INTEL_LLVM_COMPILER=20250000" + system;
  case Vendor::Nvidia:
    return "__NVCOMPILER=1 __NVCOMPILER_MAJOR__=25 __NVCOMPILER_MINOR__=1 __PGI=1 __PGIC__=25 "
           "__PGIC_MINOR__=1 __linux=1 __unix=1 __unix__=1" +
           system;
  }
  llvm_unreachable("every vendor is listed");
}

std::vector<Macro> HostCompiler::getMacros(bool openMp, bool openAcc) const {
  std::vector<Macro> macros;
  std::string listed = listMacros(*this);
  if (openMp)
    listed += vendor == Vendor::Gnu     ? " _OPENMP=201511"
              : vendor == Vendor::Flang ? " _OPENMP=201107"
                                        : " _OPENMP=202011";
  if (openAcc)
    listed += " _OPENACC=201711";
  for (StringRef macro : split(listed, ' '))
    macros.emplace_back(macro.split('=').first, macro.split('=').second);
  if (vendor != Vendor::Gnu)
    return macros;

  std::string answer = ask({command, "-E", "-dM", openMp ? "-fopenmp" : "-fno-openmp",
                            openAcc ? "-fopenacc" : "-fno-openacc", "empty.F90"});
  for (StringRef line : split(answer, '\n'))
    if (line.consume_front("#define "))
      macros.emplace_back(line.split(' ').first, line.split(' ').second);
  return macros;
}
