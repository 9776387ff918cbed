// Finds the vendors' toolkits, and runs their last step.
#include "codegen/gpu/Device.h"
#include "codegen/library/Linker.h"
#include "ir/support/Installation.h"

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace graupel::gpu {

/// Looks only under the folder that `variable` names, if it is set.
static Expected<std::string> findInToolkit(StringRef variable, SmallVector<std::string> roots,
                                           ArrayRef<StringRef> places, StringRef remedy) {
  if (std::string named = sys::Process::GetEnv(variable).value_or(""); !named.empty())
    roots = {named};
  for (const std::string &root : roots)
    for (StringRef place : places)
      if (SmallString<128> path({root, "/", place});
          sys::fs::exists(path) && !sys::fs::make_absolute(path))
        return path.str().str();
  return createStringError("cannot find " + places.front() + " under " + join(roots, " or ") +
                           "; install " + remedy + ", or set " + variable + " to its folder");
}

static Expected<std::string> findInCuda(ArrayRef<StringRef> places) {
  SmallVector<std::string> roots;
  // Where pip puts the package's extra `cuda`.
  if (std::string extra = getInstallation() + "/../nvidia/cuda_nvcc"; sys::fs::exists(extra))
    roots.push_back(extra);
  if (ErrorOr<std::string> ptxas = sys::findProgramByName("ptxas"))
    roots.push_back(sys::path::parent_path(sys::path::parent_path(*ptxas)).str());
  if (!is_contained(roots, "/usr/local/cuda"))
    roots.emplace_back("/usr/local/cuda");
  return findInToolkit("CUDA_HOME", roots, places, "the CUDA toolkit, version 12 or later");
}

/// ROCm and Debian 12 keep the library in a folder of its own. Later releases of Debian, Fedora and
/// ROCm keep it among the resources of whichever Clang built it. We cannot read a later Clang's.
static Expected<std::string> findAmdMathLibrary() {
  constexpr int kOldestClang = 14;
  SmallVector<std::string> folders = {"", "lib/x86_64-linux-gnu/", "lib/aarch64-linux-gnu/",
                                      "lib/llvm/"};
  for (int clang = LLVM_VERSION_MAJOR; clang >= kOldestClang; --clang)
    for (const std::string &prefix :
         {formatv("lib/llvm-{0}/", clang).str(), std::string("lib/llvm/"), std::string()})
      for (StringRef inner : {"", "lib/"})
        folders.push_back(formatv("{0}lib/clang/{1}/{2}", prefix, clang, inner));
  for (std::string &folder : folders)
    folder += "amdgcn/bitcode/ocml.bc";
  return findInToolkit("ROCM_PATH", {"/opt/rocm", "/usr"}, to_vector_of<StringRef>(folders),
                       "ROCm's device libraries (Debian's rocm-device-libs)");
}

Expected<std::string> findMathLibrary(const Target &target) {
  if (target.isHip())
    return findAmdMathLibrary();
  return findInCuda(
      {"nvvm/libdevice/libdevice.10.bc", "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"});
}

/// The number before `unit` in ptxas's report on one kernel, or 0.
static uint32_t getReported(StringRef report, StringRef kernel, StringRef unit) {
  constexpr StringLiteral kStart = "Compiling entry function '";
  report = report.split((kStart + kernel + "'").str()).second.split(kStart).first;
  SmallVector<StringRef> groups;
  uint32_t number = 0;
  if (Regex(("([0-9]+) " + unit).str()).match(report, &groups))
    to_integer(groups[1], number);
  return number;
}

static Expected<std::vector<std::string>> assembleCuda(StringRef ptx, const Target &target,
                                                       const Workshop &workshop,
                                                       MutableArrayRef<GpuKernel> kernels) {
  Expected<std::string> ptxas = findInCuda({"bin/ptxas"});
  if (!ptxas)
    return ptxas.takeError();
  if (Error error = workshop.write("kernels.ptx", ptx))
    return error;
  std::vector<std::string> command = {*ptxas,        "-v", "--fmad=false", "-arch=" + target.chip,
                                      "kernels.ptx", "-o", "kernels.cubin"};
  if (ptx.contains("\t.loc\t"))
    command.emplace_back("--generate-line-info");
  Expected<std::string> report = workshop.run(command);
  Expected<std::string> cubin = report ? workshop.read("kernels.cubin") : report.takeError();
  if (!cubin)
    return cubin.takeError();
  for (GpuKernel &kernel : kernels) {
    kernel.registers = getReported(*report, kernel.name, "registers");
    kernel.spillBytes = getReported(*report, kernel.name, "bytes spill stores");
    kernel.sharedBytes = getReported(*report, kernel.name, "bytes smem");
  }
  // A later card, or a driver older than the toolkit, compiles the PTX.
  return std::vector<std::string>{*cubin, ptx.str()};
}

static void readAmdMetadata(StringRef note, MutableArrayRef<GpuKernel> kernels) {
  msgpack::Document document;
  if (!document.readFromBlob(note, /*Multi=*/false))
    return;
  for (msgpack::DocNode &node : document.getRoot().getMap()["amdhsa.kernels"].getArray())
    for (GpuKernel &kernel : kernels) {
      msgpack::MapDocNode &fields = node.getMap();
      if (fields[".name"].getString() != kernel.name)
        continue;
      kernel.registers = fields[".vgpr_count"].getUInt();
      kernel.spillBytes = 4 * fields[".vgpr_spill_count"].getUInt();
      kernel.sharedBytes = fields[".group_segment_fixed_size"].getUInt();
    }
}

static Expected<std::vector<std::string>>
assembleHip(StringRef relocatable, const Workshop &workshop, MutableArrayRef<GpuKernel> kernels) {
  Expected<std::string> lld = findLld();
  if (!lld)
    return lld.takeError();
  if (Error error = workshop.write("kernels.o", relocatable))
    return error;
  if (Error error = workshop
                        .run({*lld, "--threads=1", "-shared", "--no-undefined", "kernels.o", "-o",
                              "kernels.hsaco"})
                        .takeError())
    return error;
  Expected<std::string> image = workshop.read("kernels.hsaco");
  if (!image)
    return image.takeError();

  auto elf = cantFail(object::ELF64LEFile::create(*image));
  for (const auto &section : cantFail(elf.sections())) {
    if (section.sh_type != ELF::SHT_NOTE)
      continue;
    Error error = Error::success();
    for (const auto &note : elf.notes(section, error))
      if (note.getType() == ELF::NT_AMDGPU_METADATA)
        readAmdMetadata(note.getDescAsStringRef(section.sh_addralign), kernels);
    if (error)
      return error;
  }
  return std::vector<std::string>{*image};
}

Expected<std::vector<std::string>> assemble(StringRef generated, const Target &target,
                                            const Workshop &workshop,
                                            MutableArrayRef<GpuKernel> kernels) {
  return target.isHip() ? assembleHip(generated, workshop, kernels)
                        : assembleCuda(generated, target, workshop, kernels);
}

} // namespace graupel::gpu
