// Loads a library that graupel built, and calls it.
#ifndef GRAUPEL_RUNTIME_LOADING_LIBRARY_H
#define GRAUPEL_RUNTIME_LOADING_LIBRARY_H

#include "runtime/graupel_abi.h"

#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace graupel::runtime {

class Library {
public:
  /// Opens the file, whatever its name, by the one `*_graupel_library` that it exports.
  explicit Library(const std::string &path);
  /// Opens one of the probes in a profiling build.
  Library(const Library &owner, graupel_probe probe);

  const std::string &path() const { return file; }
  const graupel_library *operator->() const { return description; }
  std::span<const graupel_parameter> parameters() const;
  bool isBaseline() const;
  /// Null unless it runs on a GPU.
  const graupel_gpu *gpu() const;
  /// Null unless it is a profiling build.
  const graupel_profile *profile() const;

  /// What its function NAME_graupel_WHAT returns, or "" if it has none.
  std::string exportedText(const char *what) const;

  /// The values of an option that comes first in one of its schedule's passes, without repeats.
  std::vector<std::string> scheduled(const std::string &pass, const std::string &option) const;
  /// The parts that compute in f32, although its arrays are in f64.
  std::vector<std::string> partsInSingle() const { return scheduled("sdf-narrow", "where"); }

  /// "f32" if it writes 32-bit reals, or has no others; else "f64".
  std::string precision() const;

private:
  void load(const std::string &absolute, const std::string &symbol);

  std::string file;
  std::shared_ptr<FILE> image; ///< Of a probe. While it is open, no other gets its path.
  std::shared_ptr<void> handle;
  const graupel_library *description = nullptr;
};

/// One caller's scratch memory in a library.
class Context {
public:
  explicit Context(const Library &library);

  /// Checks the processor and the arguments, and allocates scratch memory.
  void reserve(std::span<const graupel_value> arguments);
  void call(std::span<const graupel_value> arguments);
  int64_t scratchBytes() const { return owner->scratch_bytes(context.get()); }
  const Library &library() const { return owner; }

  /// These three are a GPU library's.
  void launch(std::span<const graupel_value> arguments);
  void wait();
  double occupancy(int32_t kernel);

private:
  void check(int32_t status) const;

  Library owner;
  std::unique_ptr<graupel_context, void (*)(graupel_context *)> context;
};

const char *typeName(int32_t type);
inline int elementBytes(int32_t type) { return type == GRAUPEL_F64 || type == GRAUPEL_I64 ? 8 : 4; }

/// The largest magnitude that the type holds, and that a double passes on unchanged.
double largestValue(int32_t type);

} // namespace graupel::runtime

#endif
