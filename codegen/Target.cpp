// Resolves --target. Code is generated for the architecture's baseline plus the features in the
// tables below, and only tuned for the named processor, so a library can check all that it uses.
#include "codegen/Target.h"

#include "runtime/guest/description.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <mutex>

using namespace llvm;

namespace graupel {
namespace {

constexpr ProcessorFeature kX86Features[] = {
    {"sse3", GRAUPEL_CPUID_1_ECX, 0},
    {"ssse3", GRAUPEL_CPUID_1_ECX, 9},
    {"sse4.1", GRAUPEL_CPUID_1_ECX, 19},
    {"sse4.2", GRAUPEL_CPUID_1_ECX, 20},
    {"popcnt", GRAUPEL_CPUID_1_ECX, 23},
    {"avx", GRAUPEL_CPUID_1_ECX, 28},
    {"avx2", GRAUPEL_CPUID_7_EBX, 5},
    {"fma", GRAUPEL_CPUID_1_ECX, 12},
    {"f16c", GRAUPEL_CPUID_1_ECX, 29},
    {"bmi", GRAUPEL_CPUID_7_EBX, 3},
    {"bmi2", GRAUPEL_CPUID_7_EBX, 8},
    {"lzcnt", GRAUPEL_CPUID_EXTENDED_ECX, 5},
    {"fma4", GRAUPEL_CPUID_EXTENDED_ECX, 16},
    {"avx512f", GRAUPEL_CPUID_7_EBX, 16},
    {"avx512dq", GRAUPEL_CPUID_7_EBX, 17},
    {"avx512cd", GRAUPEL_CPUID_7_EBX, 28},
    {"avx512bw", GRAUPEL_CPUID_7_EBX, 30},
    {"avx512vl", GRAUPEL_CPUID_7_EBX, 31},
    {"avx512vbmi", GRAUPEL_CPUID_7_ECX, 1},
    {"avx512vbmi2", GRAUPEL_CPUID_7_ECX, 6},
    {"avx512vpopcntdq", GRAUPEL_CPUID_7_ECX, 14},
    {"avx512fp16", GRAUPEL_CPUID_7_EDX, 23},
    {"avxvnni", GRAUPEL_CPUID_7_1_EAX, 4},
};

constexpr ProcessorFeature kAArch64Features[] = {
    {"neon", GRAUPEL_HWCAP, 1}, {"lse", GRAUPEL_HWCAP, 8},   {"fullfp16", GRAUPEL_HWCAP, 10},
    {"sve", GRAUPEL_HWCAP, 22}, {"sve2", GRAUPEL_HWCAP2, 1},
};

constexpr StringLiteral kX86Triple = "x86_64-unknown-linux-gnu";
constexpr StringLiteral kAArch64Triple = "aarch64-unknown-linux-gnu";

ArrayRef<ProcessorFeature> knownFeatures(const Triple &triple) {
  if (triple.isX86())
    return kX86Features;
  return kAArch64Features;
}

/// LLVM's name for the baseline processor.
StringRef baselineCpu(const Triple &triple) { return triple.isX86() ? "x86-64" : "generic"; }

StringRef llvmCpu(const Target &target) {
  return target.cpu == "aarch64" ? "generic" : StringRef(target.cpu);
}

std::string featureString(const Target &target) {
  SmallVector<std::string> words;
  for (const ProcessorFeature &feature : target.requirements())
    words.push_back(("+" + feature.name).str());
  return join(words, ",");
}

Target named(const Triple &triple, StringRef cpu) {
  Target target{triple, cpu.str(), {}, {}};
  std::unique_ptr<MCSubtargetInfo> info(
      getBackEnd(triple).createMCSubtargetInfo(triple, llvmCpu(target), ""));
  for (const ProcessorFeature &feature : knownFeatures(triple))
    if (info->checkFeatures(("+" + feature.name).str()))
      target.features.insert(feature.name);
  if (triple.isX86())
    target.features.insert("sse2");
  return target;
}

Expected<Target> host() {
  Triple process(sys::getProcessTriple());
  if (process.getArch() != Triple::x86_64 && process.getArch() != Triple::aarch64)
    return createStringError("this processor is neither x86-64 nor aarch64; name one that is, as "
                             "in --target=cpu:x86-64-v3");
  Triple triple(process.isX86() ? kX86Triple : kAArch64Triple);
  StringRef cpu = sys::getHostCPUName();
  Target target = cpu == "generic" ? Target::baseline(triple) : named(triple, cpu);
  // A virtual machine may hide features of the model that it reports.
  StringMap<bool> present = sys::getHostCPUFeatures();
  for (const ProcessorFeature &feature : knownFeatures(triple)) {
    auto found = present.find(feature.name);
    if (found == present.end())
      continue;
    if (found->second)
      target.features.insert(feature.name);
    else
      target.features.erase(feature.name);
  }
  return target;
}

/// `text` is "cuda:CHIP" or "hip:CHIP", and may go on with ":PROCESSOR".
Expected<Target> parseGpu(StringRef text) {
  auto [kind, rest] = text.split(':');
  auto [chip, cpu] = rest.split(':');
  StringRef chips = kind == "cuda" ? "sm_80, sm_86, sm_89, sm_90" : "gfx90a, gfx942";
  if (!is_contained(split(chips, ", "), chip))
    return createStringError("unknown GPU '" + chip + "'; after " + kind + ": write one of " +
                             chips +
                             (kind == "cuda" ? " (code for sm_90 also runs on later cards)" : ""));
  Expected<Target> target = Target::parse(cpu.empty() ? "cpu" : ("cpu:" + cpu).str());
  if (!target)
    return target;
  if (cpu.empty())
    *target = Target::baseline(target->triple);
  target->chip = chip;
  return target;
}

} // namespace

const llvm::Target &getBackEnd(const Triple &triple) {
  static std::once_flag once;
  std::call_once(once, [] {
    InitializeAllTargetInfos();
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
    InitializeAllAsmParsers();
  });
  std::string error;
  const llvm::Target *found = TargetRegistry::lookupTarget(triple, error);
  if (!found)
    reportFatalUsageError(Twine("this LLVM cannot generate code for ") + triple.str());
  return *found;
}

std::string Target::name() const {
  if (!isGpu())
    return "cpu:" + cpu;
  return (isHip() ? "hip:" : "cuda:") + chip + (cpu == "x86-64" ? "" : ":" + cpu);
}

Expected<Target> Target::parse(StringRef text) {
  if (text.empty() || text == "cpu" || text == "cpu:native")
    return host();
  auto [kind, cpu] = text.split(':');
  if (kind == "cuda" || kind == "hip")
    return parseGpu(text);
  if (kind != "cpu")
    return createStringError(
        "unknown target '" + text +
        "'; write cpu for this processor, cpu:NAME as in cpu:x86-64-v3, cuda:sm_90 or hip:gfx942");
  if (X86::parseArchX86(cpu, /*Only64Bit=*/true) != X86::CK_None)
    return named(Triple(kX86Triple), cpu);
  if (cpu == "aarch64" || (cpu != "generic" && AArch64::parseCpu(cpu)))
    return named(Triple(kAArch64Triple), cpu);
  return createStringError("unknown processor '" + cpu +
                           "'; use LLVM's name for one, such as x86-64, x86-64-v3, x86-64-v4, "
                           "znver4, sapphirerapids, aarch64 or neoverse-v2");
}

Expected<std::vector<Target>> Target::parseAll(StringRef text) {
  SmallVector<std::string> names = {text.str()};
  if (StringRef list = text; list.contains(',') && list.consume_front("cpu:"))
    names = map_to_vector(split(list, ','), [](StringRef cpu) { return ("cpu:" + cpu).str(); });
  std::vector<Target> targets;
  for (StringRef name : names) {
    Expected<Target> target = parse(name);
    if (!target)
      return target.takeError();
    if (!targets.empty() && target->triple != targets.front().triple)
      return createStringError("one library cannot hold code for both " + targets.front().cpu +
                               " and " + target->cpu + ", whose architectures differ");
    if (none_of(targets, [&](const Target &other) { return other.cpu == target->cpu; }))
      targets.push_back(std::move(*target));
  }
  std::ranges::sort(targets, {}, [](const Target &target) {
    return std::tuple(target.vectorBits(), target.requirements().size(), target.cpu);
  });
  return targets;
}

Target Target::baseline(const Triple &triple) {
  return named(triple, triple.isX86() ? "x86-64" : "aarch64");
}

SmallVector<ProcessorFeature> Target::requirements() const {
  return filter_to_vector<4>(knownFeatures(triple),
                             [&](const ProcessorFeature &feature) { return has(feature.name); });
}

void Target::applyTo(Function &function) const {
  function.addFnAttr("target-cpu", baselineCpu(triple));
  function.addFnAttr("tune-cpu", llvmCpu(*this));
  function.addFnAttr("target-features", featureString(*this));
  if (triple.isX86())
    function.addFnAttr("prefer-vector-width", utostr(vectorBits()));
}

std::unique_ptr<TargetMachine> Target::createMachine() const {
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  options.UseInitArray = true;
  return std::unique_ptr<TargetMachine>(getBackEnd(triple).createTargetMachine(
      triple, baselineCpu(triple), featureString(*this), options, Reloc::PIC_, std::nullopt,
      CodeGenOptLevel::Default));
}

} // namespace graupel
