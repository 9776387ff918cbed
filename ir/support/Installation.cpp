#include "ir/support/Installation.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm::sys;

std::string graupel::getInstallation() {
  return path::parent_path(path::parent_path(fs::getMainExecutable("", nullptr))).str();
}

const std::string &graupel::getLlvmPrograms() {
  static const std::string kFolder = [] {
    std::string root = getInstallation();
    bool isPackage = fs::exists(root + "/bin/graupel-opt") && fs::exists(root + "/llvm/bin/flang");
    return isPackage ? root + "/llvm/bin" : GRAUPEL_LLVM_BIN;
  }();
  return kFolder;
}
