#include "runtime/capture/Calls.h"

#include "runtime/graupel_capture.h"
#include "runtime/support/Error.h"
#include "runtime/support/Machine.h"
#include "runtime/support/PendingFile.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <utility>

namespace fs = std::filesystem;

namespace graupel::runtime {

constexpr std::string_view magic = GRAUPEL_CAPTURE_MAGIC;

template <typename T>
static T elementOf(std::string_view bytes, int64_t index) {
  T value = 0;
  std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
  return value;
}

double Snapshot::at(graupel_type type, int64_t index) const {
  if (type == GRAUPEL_F64)
    return elementOf<double>(elements, index);
  if (type == GRAUPEL_F32)
    return elementOf<float>(elements, index);
  if (type == GRAUPEL_I64)
    return static_cast<double>(elementOf<int64_t>(elements, index));
  return elementOf<int32_t>(elements, index);
}

namespace {

/// The file ends in the middle of something.
struct Truncated : std::exception {};

class Reader {
public:
  Reader(std::string_view bytes, const std::string &path) : rest(bytes), path(path) {}

  bool isDone() const { return rest.empty(); }

  std::string_view take(int64_t bytes) {
    if (bytes < 0)
      refuse();
    if (bytes > std::ssize(rest))
      throw Truncated();
    return std::exchange(rest, rest.substr(bytes)).substr(0, bytes);
  }

  int64_t word() { return elementOf<int64_t>(take(sizeof(int64_t)), 0); }

  Call call(const Notes &notes, const Call *previous) {
    Call result;
    for (const Notes::Argument &argument : notes.arguments) {
      int64_t form = word();
      if (form == GRAUPEL_CAPTURE_REPEATED && previous)
        result.before.push_back(previous->before[result.before.size()]);
      else if (form == GRAUPEL_CAPTURE_STORED)
        result.before.push_back(snapshot(argument));
      else
        refuse();
    }
    for (const Notes::Argument &argument : notes.arguments) {
      const Snapshot &before = result.before[result.after.size()];
      result.after.push_back(argument.intent == GRAUPEL_IN ? Snapshot() : snapshot(argument));
      if (argument.intent != GRAUPEL_IN && result.after.back().extents != before.extents)
        refuse();
    }
    return result;
  }

private:
  [[noreturn]] void refuse() const { throw Error("the capture ", path, " is damaged"); }

  Snapshot snapshot(const Notes::Argument &argument) {
    Snapshot result;
    int64_t bytes = elementBytes(argument.type);
    for (int axis = 0; axis < argument.rank; ++axis) {
      int64_t extent = result.extents.emplace_back(word());
      if (extent < 0 || extent > INT32_MAX || __builtin_mul_overflow(bytes, extent, &bytes))
        refuse();
    }
    result.elements = take(bytes);
    return result;
  }

  std::string_view rest;
  const std::string &path;
};

} // namespace

bool Calls::isCapture(const std::string &path) {
  std::error_code reportedLater;
  if (!fs::is_regular_file(path, reportedLater))
    return fs::is_directory(path, reportedLater);
  std::string start(magic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == magic || path.ends_with(GRAUPEL_CAPTURE_SUFFIX);
}

std::vector<std::string> Calls::filesIn(const std::string &path) {
  if (std::error_code reportedLater; !fs::is_directory(path, reportedLater))
    return {path};
  std::vector<std::string> files;
  for (const fs::directory_entry &entry : fs::directory_iterator(path))
    if (entry.path().extension() == GRAUPEL_CAPTURE_SUFFIX)
      files.push_back(entry.path());
  if (files.empty())
    throw Error(
        "the input ", path,
        " is a folder, and not a regular file or a capture: it holds no *" GRAUPEL_CAPTURE_SUFFIX);
  std::ranges::sort(files);
  return files;
}

Calls::Calls(const std::vector<std::string> &paths) {
  std::vector<std::string> files;
  double bytes = 0;
  for (const std::string &path : paths)
    for (const std::string &file : filesIn(path)) {
      files.push_back(file);
      bytes += static_cast<double>(fs::file_size(existingFile(file, "input")));
    }
  requireMemory(3 * bytes, "the capture");
  for (const std::string &file : files)
    read(file);
  if (all.empty())
    throw Error(join(paths), " holds no complete call; see the warnings of the run that made it");
}

void Calls::read(const std::string &path) {
  std::string &bytes = contents.emplace_back(fs::file_size(path), '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
    throw Error("cannot read the capture ", path);
  Reader reader(bytes, path);
  // Threads finish their calls in any order.
  std::multimap<int64_t, Call> calls;
  try {
    if (reader.take(magic.size()) != magic)
      throw Error(path, " is not a capture; give either captures or NetCDF files");
    if (int64_t version = reader.word(); version != GRAUPEL_CAPTURE_VERSION)
      throw Error(path, " is a capture of version ", version, ", and this graupel knows version ",
                  static_cast<int>(GRAUPEL_CAPTURE_VERSION));
    Notes own = Notes::parse(reader.take(reader.word()), path);
    if (!notes.entry.empty() && (own.entry != notes.entry || own.arguments != notes.arguments))
      throw Error(path, " records ", own.entry,
                  ", with other arguments than the files before it; "
                  "give the files of one library");
    notes = own;
    for (const Call *previous = nullptr; !reader.isDone();) {
      int64_t number = reader.word();
      previous = &calls.emplace(number, reader.call(notes, previous))->second;
    }
  } catch (const Truncated &) {
    static std::set<std::string> reported;
    if (reported.insert(path).second)
      warn(path, " is cut short; it has ", calls.size(), " complete calls");
  }
  for (auto &[number, call] : calls)
    all.push_back(std::move(call));
}

} // namespace graupel::runtime
