// Keeps Flang's results between runs, under a hash of all that went into them.
#ifndef GRAUPEL_FRONTEND_SOURCES_CACHE_H
#define GRAUPEL_FRONTEND_SOURCES_CACHE_H

#include "llvm/ADT/ArrayRef.h"

#include <optional>
#include <string>
#include <vector>

namespace graupel::frontend {

/// A name for this sequence of texts.
std::string hashTexts(llvm::ArrayRef<std::string> texts);

/// An entry is one file that appears by a rename, so processes need no locks. One that is damaged
/// counts as absent, and one that cannot be written is not kept.
class Cache {
public:
  Cache();
  Cache(const Cache &) = delete;
  Cache &operator=(const Cache &) = delete;
  /// Removes the entries that have been unused for longest, if the cache has grown too large.
  ~Cache();

  std::optional<std::vector<std::string>> load(const std::string &key) const;
  void store(const std::string &key, llvm::ArrayRef<std::string> texts);

private:
  std::string folder; ///< Empty if the user has no folder for caches.
  bool hasGrown = false;
};

} // namespace graupel::frontend

#endif
