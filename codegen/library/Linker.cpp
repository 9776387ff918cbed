#include "codegen/library/Linker.h"

#include "codegen/library/Embedded.h"
#include "ir/support/Installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/InterfaceStub/ELFObjHandler.h"
#include "llvm/InterfaceStub/IFSStub.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace graupel;

namespace {
struct SystemLibrary {
  StringLiteral soname;
  StringLiteral functions;
  bool hasFloatForms = false;
};
} // namespace

/// All that a library may call. It is linked against stubs that list these without versions, so it
/// asks for no particular glibc, and a call of anything else fails the link and not the load.
static constexpr std::array<SystemLibrary, 4> kSystemLibraries = {{
    {"libm.so.6",
     "acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 "
     "floor fma fmax fmin fmod frexp hypot ldexp lgamma llrint llround log log10 log1p log2 lrint "
     "lround modf nearbyint pow remainder rint round roundeven sin sincos sinh sqrt tan tanh "
     "tgamma trunc",
     true},
    {"libdl.so.2", "dlopen dlsym"},
    {"libpthread.so.0", "pthread_getspecific pthread_key_create pthread_key_delete pthread_once "
                        "pthread_setspecific"},
    {"libc.so.6",
     "__errno_location calloc close dprintf exit free ftruncate getauxval getenv getpid getrlimit "
     "memcmp memcpy memmove memset mkdir open posix_memalign read realloc snprintf strerror strlen "
     "strtoll "
     "usleep vsnprintf write"},
}};

static Error writeStub(const Workshop &workshop, const SystemLibrary &library,
                       const Triple &triple) {
  ifs::IFSStub stub;
  stub.SoName = library.soname;
  stub.Target.Arch = triple.isX86() ? ELF::EM_X86_64 : ELF::EM_AARCH64;
  stub.Target.BitWidth = ifs::IFSBitWidthType::IFS64;
  stub.Target.Endianness = ifs::IFSEndiannessType::Little;
  auto add = [&](std::string name) {
    ifs::IFSSymbol &symbol = stub.Symbols.emplace_back(std::move(name));
    symbol.Type = ifs::IFSSymbolType::Func;
    symbol.Undefined = false;
    symbol.Weak = false;
  };
  for (StringRef name : split(library.functions, ' ')) {
    add(name.str());
    if (library.hasFloatForms)
      add(name.str() + "f");
  }
  return ifs::writeBinaryStub(workshop.path(library.soname), stub);
}

Expected<std::string> graupel::findLld() {
  std::string beside = getLlvmPrograms() + "/ld.lld";
  if (sys::fs::can_execute(beside))
    return beside;
  for (StringRef name : {"ld.lld-22", "ld.lld"})
    if (ErrorOr<std::string> found = sys::findProgramByName(name))
      return *found;
  return createStringError("cannot find the linker ld.lld; install LLD 22 (Debian's lld-22)");
}

static Error writeObjects(const Workshop &workshop, const LinkJob &job) {
  if (Error error = workshop.write("kernel.o", job.object))
    return error;
  return workshop.write("guest.o", embeddedGuest(job.triple));
}

/// `pass` goes before each option that is meant for the linker.
static Expected<std::string> link(std::vector<std::string> command, ArrayRef<std::string> pass,
                                  ArrayRef<std::string> libraries, const Workshop &workshop,
                                  const LinkJob &job) {
  std::string exports = "{ global: " + job.name + "_graupel_*; local: *; };\n";
  if (Error error = writeObjects(workshop, job))
    return error;
  if (Error error = workshop.write("exports.map", exports))
    return error;

  append_values(command, "-shared", "-o", "library.so", "kernel.o", "guest.o");
  for (const std::string &option :
       {"-soname=" + job.soname, std::string("--version-script=exports.map"),
        std::string("--gc-sections"), std::string("--no-undefined"), std::string("-Bsymbolic"),
        std::string("--eh-frame-hdr"), std::string("-znow")}) {
    append_range(command, pass);
    command.push_back(option);
  }
  append_range(command, libraries);
  if (Error error = workshop.run(command).takeError())
    return error;
  return workshop.read("library.so");
}

Expected<std::string> graupel::linkAlone(const Workshop &workshop, const LinkJob &job) {
  Expected<std::string> lld = findLld();
  if (!lld)
    return lld;
  std::vector<std::string> stubs;
  for (const SystemLibrary &library : kSystemLibraries) {
    if (Error error = writeStub(workshop, library, job.triple))
      return error;
    stubs.push_back(library.soname.str());
  }
  return link({*lld, "--threads=1", "--as-needed", "--hash-style=both", "--build-id"}, {}, stubs,
              workshop, job);
}

Expected<std::string> graupel::linkWith(std::vector<std::string> command, const Workshop &workshop,
                                        const LinkJob &job) {
  return link(std::move(command), {"-Xlinker"}, {"-lpthread", "-lm"}, workshop, job);
}

static Expected<std::string> makeHiddenLocal(StringRef object) {
  auto binary = object::createBinary(MemoryBufferRef(object, "library.o"));
  if (!binary)
    return binary.takeError();
  objcopy::ConfigManager options;
  options.ELF.LocalizeHidden = true;
  std::string result;
  raw_string_ostream out(result);
  if (Error error = objcopy::executeObjcopyOnBinary(options, **binary, out))
    return error;
  return result;
}

Expected<std::string> graupel::archive(const Workshop &workshop, const LinkJob &job) {
  Expected<std::string> lld = findLld();
  if (!lld)
    return lld;
  // Unused parts stay: with --gc-sections, LLD would drop the tables for unwinding too.
  std::vector<std::string> command = {*lld, "--threads=1", "-r",       "--unique",
                                      "-o", "library.o",   "kernel.o", "guest.o"};
  if (Error error = writeObjects(workshop, job))
    return error;
  if (Error error = workshop.run(command).takeError())
    return error;
  Expected<std::string> joined = workshop.read("library.o");
  Expected<std::string> object = joined ? makeHiddenLocal(*joined) : joined.takeError();
  if (!object)
    return object;
  std::string name = job.name + ".o";
  NewArchiveMember member(MemoryBufferRef(*object, name));
  auto bytes = writeArchiveToBuffer(member, SymtabWritingMode::NormalSymtab, object::Archive::K_GNU,
                                    /*Deterministic=*/true, /*Thin=*/false);
  if (!bytes)
    return bytes.takeError();
  return (*bytes)->getBuffer().str();
}
