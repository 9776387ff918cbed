#include "runtime/commands/Commands.h"
#include "runtime/support/PendingFile.h"

#include <iostream>

namespace graupel::runtime {

void generate(const CloudOptions &options, const std::string &output) {
  PendingFile pending(output, {});
  NetcdfFile file(NetcdfFile::Create{pending.path(), output});
  writeClouds(options, file);
  file.close();
  pending.commit();
  std::cout << "Wrote " << options.columns << " columns of " << options.levels << " levels to "
            << output << "\n";
}

} // namespace graupel::runtime
