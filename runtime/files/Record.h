// What the records of verify and bench share. docs/tracking.md describes them.
#ifndef GRAUPEL_RUNTIME_FILES_RECORD_H
#define GRAUPEL_RUNTIME_FILES_RECORD_H

#include "runtime/loading/Input.h"
#include "runtime/support/PendingFile.h"

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

namespace graupel::runtime {

using Json = nlohmann::ordered_json;

struct RecordOptions {
  std::string json;    ///< One file with everything.
  std::string folder;  ///< Gains a file for each result.
  std::string machine; ///< Empty for the name of the processor or the device.
  std::string commit;  ///< Empty for that of the current folder.
};

/// Refuses at once what it could not write later.
class Recorder {
public:
  /// `inputs` are never overwritten.
  Recorder(const RecordOptions &options, const std::vector<std::string> &inputs);

  /// Writes the file of --json, if one was asked for. Call it before `file`.
  void finish(const Json &everything);

  bool keepsRecords() const { return !options.folder.empty(); }
  /// Adds the time and the commit, and writes a new file whose path in the folder starts so.
  void file(const std::filesystem::path &start, Json record) const;

  std::string machineOf(const Library &library) const;

private:
  RecordOptions options;
  std::optional<PendingFile> pending;
  std::string commit, branch, commitTime;
  bool isDirty = false;
};

/// What a library says of itself.
Json describe(const Library &library);

/// "auto" for DIR/libauto.so.
std::string variantOf(const Library &library);

/// The file's path, or what was generated.
std::string describe(const Input &input);

/// Any text as a short file name.
std::string asFileName(const std::string &text);

} // namespace graupel::runtime

#endif
