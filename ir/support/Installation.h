// Where the compiler finds the programs that it runs.
#ifndef GRAUPEL_IR_SUPPORT_INSTALLATION_H
#define GRAUPEL_IR_SUPPORT_INSTALLATION_H

#include <string>

namespace graupel {

/// The folder above the one that holds the running program.
std::string getInstallation();

/// The folder that holds flang and ld.lld: a package's own `llvm/bin`, beside its `bin`, or else
/// the one that graupel was built with.
const std::string &getLlvmPrograms();

} // namespace graupel

#endif
