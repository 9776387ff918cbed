// Reads the files in which libraries have recorded calls. docs/capture.md has the format.
#ifndef GRAUPEL_RUNTIME_CAPTURE_CALLS_H
#define GRAUPEL_RUNTIME_CAPTURE_CALLS_H

#include "runtime/loading/Notes.h"

#include <deque>

namespace graupel::runtime {

/// One argument at one moment. Its elements are contiguous, with the first dimension fastest.
struct Snapshot {
  std::vector<int64_t> extents;
  std::string_view elements;

  bool operator==(const Snapshot &) const = default;
  double at(graupel_type type, int64_t index) const;
};

struct Call {
  std::vector<Snapshot> before, after; ///< For each argument. `after` is empty for an input.
};

/// The calls in some files, in the order of the files and then of the calls' numbers.
class Calls {
public:
  /// Each path is a file, or a folder of them.
  explicit Calls(const std::vector<std::string> &paths);

  /// Whether the path is a folder, or a file that starts as a capture does.
  static bool isCapture(const std::string &path);
  /// The files that a path stands for.
  static std::vector<std::string> filesIn(const std::string &path);

  Notes notes;
  std::vector<Call> all;

private:
  void read(const std::string &path);

  std::deque<std::string> contents;
};

} // namespace graupel::runtime

#endif
