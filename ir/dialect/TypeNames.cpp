// Lets code that GCC compiled work with an MLIR that Clang compiled, as Debian's is.
//
// MLIR identifies a trait by the name of a type, as the compiler spells it. Clang writes
// `IsTerminator<Empty>`, and GCC `IsTerminator<mlir::TypeID::get<IsTerminator>()::Empty>`, so
// neither side would see the traits of the other's operations. The linker sends our calls that
// register a name through this file, which respells them; see cmake/Compiler.cmake.
#include "mlir/Support/TypeID.h"
#include "llvm/ADT/StringSet.h"

#include <mutex>

namespace graupel {

mlir::TypeID registerAsSpelled(llvm::StringRef name) __asm__("__real_" GRAUPEL_REGISTER_TYPE);
mlir::TypeID registerRespelled(llvm::StringRef name) __asm__("__wrap_" GRAUPEL_REGISTER_TYPE);

mlir::TypeID registerRespelled(llvm::StringRef name) {
  std::string text = name.str();
  if (size_t local = text.find("<mlir::TypeID::get<"); local != std::string::npos)
    text.replace(local, std::string::npos, "<Empty>");
  for (size_t gap = text.find("> >"); gap != std::string::npos; gap = text.find("> >"))
    text.erase(gap + 1, 1);
  if (text == name)
    return registerAsSpelled(name);
  // MLIR keeps a reference to the name.
  static llvm::StringSet<> names;
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  return registerAsSpelled(names.insert(text).first->getKey());
}

} // namespace graupel
