// A temporary folder in which other programs run: Flang, compilers and linkers.
#ifndef GRAUPEL_IR_SUPPORT_WORKSHOP_H
#define GRAUPEL_IR_SUPPORT_WORKSHOP_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <csignal>

namespace graupel {

/// Programs run inside the folder and are given relative names, so its path reaches no output, and
/// no stale module file of the user's is found first.
///
/// While the folder exists, the thread holds back SIGINT, SIGTERM and SIGHUP. One that arrives ends
/// the running program, and takes effect once the folder is gone.
class Workshop {
public:
  Workshop() = default;
  Workshop(const Workshop &) = delete;
  Workshop &operator=(const Workshop &) = delete;
  ~Workshop() { close(); }

  llvm::Error open();
  bool isOpen() const { return !folder.empty(); }
  std::string path(llvm::StringRef name) const { return folder + "/" + name.str(); }
  llvm::Error write(llvm::StringRef name, llvm::StringRef contents) const;
  llvm::Expected<std::string> read(llvm::StringRef name) const;

  /// Runs a program, without a shell, and returns what it printed. An error holds that too.
  llvm::Expected<std::string> run(llvm::ArrayRef<std::string> command) const;

  /// Runs a library's code on a thread with a large stack, and returns whether it did not crash. A
  /// signal does not wait for it.
  bool runInProcess(llvm::function_ref<void()> work);

private:
  void close();

  std::string folder;
  sigset_t held;   ///< The signals that end the process, other than those that it ignores.
  sigset_t before; ///< The thread's mask without them.
};

} // namespace graupel

#endif
