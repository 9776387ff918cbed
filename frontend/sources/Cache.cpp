#include "frontend/sources/Cache.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;
using namespace graupel::frontend;

static constexpr StringLiteral kLayout = "flang-v1";
/// pruneCache removes only files whose names start so.
static constexpr StringLiteral kPrefix = "/llvmcache-";
static constexpr uint64_t kMostBytes = uint64_t{1} << 30;

/// Each text after a line that gives its length.
static std::string pack(ArrayRef<std::string> texts) {
  std::string packed;
  for (const std::string &text : texts)
    packed.append(utostr(text.size())).append("\n").append(text);
  return packed;
}

static std::string hash(StringRef bytes) {
  return toHex(BLAKE3::hash<20>(arrayRefFromStringRef(bytes)), /*LowerCase=*/true);
}

std::string graupel::frontend::hashTexts(ArrayRef<std::string> texts) { return hash(pack(texts)); }

Cache::Cache() {
  SmallString<128> root(sys::Process::GetEnv("GRAUPEL_CACHE").value_or(""));
  if (root.empty() && sys::path::cache_directory(root))
    sys::path::append(root, "graupel");
  if (!root.empty())
    folder = (root + "/" + kLayout).str();
}

Cache::~Cache() {
  CachePruningPolicy policy;
  policy.Expiration = std::chrono::days(30);
  policy.MaxSizeBytes = kMostBytes;
  policy.MaxSizePercentageOfAvailableSpace = 0;
  if (hasGrown)
    pruneCache(folder, policy);
}

// An entry is a line with the hash of its key and its packed texts, and then those texts.
std::optional<std::vector<std::string>> Cache::load(const std::string &key) const {
  auto file = MemoryBuffer::getFile(folder + kPrefix + key, false, false, /*IsVolatile=*/true);
  if (folder.empty() || !file)
    return std::nullopt;
  auto [sum, packed] = (*file)->getBuffer().split('\n');
  if (sum != hashTexts({key, hash(packed)}))
    return std::nullopt;
  std::vector<std::string> texts;
  for (size_t size = 0; !packed.consumeInteger(10, size); packed = packed.substr(1 + size))
    texts.push_back(packed.substr(1, size).str());
  return texts;
}

void Cache::store(const std::string &key, ArrayRef<std::string> texts) {
  if (folder.empty() || sys::fs::create_directories(folder))
    return;
  hasGrown |= !errorToBool(writeToOutput(folder + kPrefix.str() + key, [&](raw_ostream &out) {
    std::string packed = pack(texts);
    out << hashTexts({key, hash(packed)}) << '\n' << packed;
    auto &file = static_cast<raw_fd_ostream &>(out);
    file.flush();
    std::error_code code = file.error();
    file.clear_error();
    return errorCodeToError(code);
  }));
}
