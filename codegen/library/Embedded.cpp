#include "codegen/library/Embedded.h"

// Changes whenever one of the files does.
#include "EmbeddedChecksums.inc"

// The assembler finds the files through the include path.
#define GRAUPEL_EMBED(name, file)                                                                  \
  asm(".pushsection .rodata\n" #name "Begin: .incbin \"" file "\"\n" #name "End:\n.popsection");   \
  extern "C" __attribute__((visibility("hidden"))) const char name##Begin, name##End

GRAUPEL_EMBED(graupelAbi, "runtime/graupel_abi.h");
GRAUPEL_EMBED(graupelGuestX86, "guest-x86_64.o");
GRAUPEL_EMBED(graupelGuestArm, "guest-aarch64.o");

static llvm::StringRef between(const char &begin, const char &end) {
  return {&begin, reinterpret_cast<uintptr_t>(&end) - reinterpret_cast<uintptr_t>(&begin)};
}

llvm::StringRef graupel::embeddedAbiHeader() { return between(graupelAbiBegin, graupelAbiEnd); }

llvm::StringRef graupel::embeddedGuest(const llvm::Triple &triple) {
  return triple.isX86() ? between(graupelGuestX86Begin, graupelGuestX86End)
                        : between(graupelGuestArmBegin, graupelGuestArmEnd);
}
