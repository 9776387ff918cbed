// A file that appears whole or not at all.
#ifndef GRAUPEL_RUNTIME_SUPPORT_PENDINGFILE_H
#define GRAUPEL_RUNTIME_SUPPORT_PENDINGFILE_H

#include <string>
#include <vector>

namespace graupel::runtime {

/// An empty temporary file beside its destination, which `commit` renames. Without a commit it is
/// removed, also when a signal ends the process. Only one may exist at a time.
class PendingFile {
public:
  /// Refuses a destination that is one of `inputs`, under whatever name.
  PendingFile(const std::string &destination, const std::vector<std::string> &inputs);
  PendingFile(const PendingFile &) = delete;
  PendingFile &operator=(const PendingFile &) = delete;
  ~PendingFile();

  const std::string &path() const { return temporary; }
  void commit();

private:
  std::string target, temporary;
};

/// The absolute path of a regular file that can be read. `role` says what it is, in a message.
std::string existingFile(const std::string &path, const char *role);

} // namespace graupel::runtime

#endif
