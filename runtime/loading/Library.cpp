#include "runtime/loading/Library.h"

#include "runtime/support/Error.h"
#include "runtime/support/PendingFile.h"

#include <algorithm>
#include <cfloat>
#include <cstring>
#include <dlfcn.h>
#include <elf.h>
#include <filesystem>
#include <fstream>
#include <sys/mman.h>

namespace graupel::runtime {
namespace {

/// Reads a shared library's exports without loading it, so that no foreign code runs.
class ElfFile {
public:
  explicit ElfFile(const std::string &path)
      : path(path), stream(path, std::ios::binary), size(std::filesystem::file_size(path)) {
    if (size < sizeof header || std::memcmp(read<char>(0, SELFMAG).data(), ELFMAG, SELFMAG) != 0)
      throw Error(path, " is not a shared library; build one with graupel-opt --emit=shared");
    header = read<Elf64_Ehdr>(0, 1).front();
  }

  int machine() const { return header.e_machine; }

  std::vector<std::string> exportedFunctions() {
    std::vector<std::string> names;
    auto sections = read<Elf64_Shdr>(header.e_shoff, header.e_shnum);
    for (const Elf64_Shdr &section : sections) {
      if (section.sh_type != SHT_DYNSYM || section.sh_link >= sections.size())
        continue;
      const Elf64_Shdr &stringSection = sections[section.sh_link];
      auto strings = read<char>(stringSection.sh_offset, stringSection.sh_size);
      strings.push_back('\0');
      for (auto &symbol : read<Elf64_Sym>(section.sh_offset, section.sh_size / sizeof(Elf64_Sym)))
        if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
            symbol.st_name < strings.size())
          names.emplace_back(&strings[symbol.st_name]);
    }
    return names;
  }

private:
  template <typename T>
  std::vector<T> read(uint64_t offset, uint64_t count) {
    if (offset > size || count > (size - offset) / sizeof(T))
      throw Error(path, " is truncated or damaged; build or copy it again");
    std::vector<T> items(count);
    stream.seekg(offset).read(reinterpret_cast<char *>(items.data()), count * sizeof(T));
    return items;
  }

  std::string path;
  std::ifstream stream;
  uint64_t size;
  Elf64_Ehdr header{};
};

} // namespace

static std::string machineName(int machine) {
  if (machine == EM_X86_64)
    return "x86-64";
  return machine == EM_AARCH64 ? "aarch64" : concat("ELF machine ", machine);
}

static std::string findDescriptorSymbol(const std::string &path) {
  ElfFile elf(path);
  if (int own = ElfFile("/proc/self/exe").machine(); elf.machine() != own)
    throw Error(path, " was built for another processor: ", machineName(elf.machine()),
                ", and this one is ", machineName(own), "; build it again with --target=cpu");
  std::vector<std::string> names = elf.exportedFunctions();
  std::erase_if(names, [](auto &name) { return !name.ends_with("_graupel_library"); });
  if (names.empty())
    throw Error(path, " is not a graupel library: it exports no NAME_graupel_library; build one "
                      "with graupel-opt --emit=shared");
  if (names.size() > 1)
    throw Error(path, " holds several graupel libraries (", join(names), "); give a single one");
  return names.front();
}

static bool isWellFormed(const graupel_library &self) {
  if (!(self.abi_version >= 1 && self.name && self.entry && self.kind && self.target && self.math &&
        self.schedule && self.dropped_guards && self.compiler && self.create && self.destroy &&
        self.call && self.reserve && self.scratch_bytes && self.error) ||
      self.parameter_count < 0 || (self.parameter_count > 0 && !self.parameters))
    return false;
  return std::all_of(self.parameters, self.parameters + self.parameter_count, [](auto &each) {
    return each.name && each.type >= GRAUPEL_F64 && each.type <= GRAUPEL_LOGICAL &&
           each.intent >= GRAUPEL_IN && each.intent <= GRAUPEL_INOUT && each.rank >= 0 &&
           each.rank <= GRAUPEL_MAX_RANK;
  });
}

Library::Library(const std::string &path) : file(path) {
  std::string absolute = existingFile(path, "library");
  load(absolute, findDescriptorSymbol(path));
}

Library::Library(const Library &owner, graupel_probe probe) : file("a probe of " + owner.path()) {
  int descriptor = memfd_create("graupel-probe", MFD_CLOEXEC);
  if (FILE *opened = descriptor < 0 ? nullptr : fdopen(descriptor, "wb"))
    image.reset(opened, std::fclose);
  if (!image || std::fwrite(probe.image, probe.bytes, 1, image.get()) != 1 ||
      std::fflush(image.get()) != 0)
    throw Error("cannot unpack ", file, ": ", std::strerror(errno));
  load(concat("/proc/self/fd/", descriptor), "graupel_probe_graupel_library");
}

void Library::load(const std::string &absolute, const std::string &symbol) {
  const std::string &path = file;
  void *opened = dlopen(absolute.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!opened)
    throw Error("cannot load ", path, ": ", dlerror());
  handle.reset(opened, dlclose);

  auto describe = reinterpret_cast<const graupel_library *(*)()>(dlsym(opened, symbol.c_str()));
  description = describe ? describe() : nullptr;
  if (description && description->abi_version > GRAUPEL_ABI_VERSION)
    throw Error(path, " has ABI version ", description->abi_version,
                ", and this graupel-run knows versions up to ", GRAUPEL_ABI_VERSION,
                "; use a newer graupel-run");
  if (!description || !isWellFormed(*description))
    throw Error(path, " does not describe itself as a graupel library does; build it again");
}

std::span<const graupel_parameter> Library::parameters() const {
  return {description->parameters, static_cast<size_t>(description->parameter_count)};
}

std::string Library::exportedText(const char *what) const {
  void *getter = dlsym(handle.get(), concat(description->name, "_graupel_", what).c_str());
  return getter ? reinterpret_cast<const char *(*)()>(getter)() : "";
}

std::vector<std::string> Library::scheduled(const std::string &pass,
                                            const std::string &option) const {
  std::string prefix = concat(pass, "{", option, "=");
  std::vector<std::string> values;
  for (const std::string &step : split(description->schedule, ',')) {
    if (!step.starts_with(prefix))
      continue;
    std::string value = step.substr(prefix.size(), step.size() - prefix.size() - 1);
    if (std::ranges::count(values, value) == 0)
      values.push_back(value);
  }
  return values;
}

bool Library::isBaseline() const { return std::string(description->kind) == "baseline"; }

const graupel_gpu *Library::gpu() const {
  return description->abi_version >= 2 ? description->gpu : nullptr;
}

const graupel_profile *Library::profile() const {
  return description->abi_version >= 3 ? description->profile : nullptr;
}

std::string Library::precision() const {
  bool single = false, onlySingle = true;
  for (const graupel_parameter &parameter : parameters()) {
    if (parameter.type == GRAUPEL_F32 && parameter.intent != GRAUPEL_IN)
      return "f32";
    single |= parameter.type == GRAUPEL_F32;
    onlySingle &= parameter.type != GRAUPEL_F64;
  }
  return single && onlySingle ? "f32" : "f64";
}

Context::Context(const Library &library)
    : owner(library), context(library->create(), library->destroy) {
  if (!context)
    throw std::bad_alloc();
}

void Context::reserve(std::span<const graupel_value> arguments) {
  check(owner->reserve(context.get(), arguments.data(), static_cast<int32_t>(arguments.size())));
}

void Context::call(std::span<const graupel_value> arguments) {
  check(owner->call(context.get(), arguments.data(), static_cast<int32_t>(arguments.size())));
}

void Context::launch(std::span<const graupel_value> arguments) {
  check(
      owner.gpu()->launch(context.get(), arguments.data(), static_cast<int32_t>(arguments.size())));
}

void Context::wait() { check(owner.gpu()->wait(context.get())); }

double Context::occupancy(int32_t kernel) {
  double share = 0;
  check(owner.gpu()->occupancy(context.get(), kernel, &share));
  return share;
}

void Context::check(int32_t status) const {
  if (status == GRAUPEL_WRONG_MACHINE)
    throw Error(owner.path(),
                owner.gpu() ? " cannot run here: " : " was built for another processor: ",
                owner->error(context.get()));
  if (status != GRAUPEL_OK)
    throw Error(owner.path(), " failed: ", owner->error(context.get()));
}

const char *typeName(int32_t type) {
  static constexpr const char *names[] = {"f64", "f32", "i32", "i64", "logical"};
  return names[type];
}

double largestValue(int32_t type) {
  static constexpr double limits[] = {DBL_MAX, FLT_MAX, INT32_MAX, 0x1p53, INT32_MAX};
  return limits[type];
}

} // namespace graupel::runtime
