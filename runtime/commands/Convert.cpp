#include "runtime/capture/Capture.h"
#include "runtime/commands/Commands.h"
#include "runtime/support/PendingFile.h"

#include <iostream>

namespace graupel::runtime {

void convert(const InputOptions &options, const std::string &output) {
  PendingFile pending(output, options.filesAnd({}));
  NetcdfFile file(NetcdfFile::Create{pending.path(), output});
  writeCapture(options, file);
  std::string title = file.globals().text("title");
  file.close();
  pending.commit();
  std::cout << "Wrote " << output << ", from " << title << "\n";
}

} // namespace graupel::runtime
