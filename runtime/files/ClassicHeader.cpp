// Walks the header of a classic NetCDF file, because libnetcdf does not tell where the data ends.
#include "runtime/files/Netcdf.h"
#include "runtime/support/Error.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

namespace graupel::runtime {
namespace {

/// Sizes are doubles: exact for any real file, and free of overflow for a damaged one.
class ClassicHeader {
public:
  explicit ClassicHeader(const std::string &path)
      : path(path), stream(path, std::ios::binary), size(std::filesystem::file_size(path)) {}

  void check() {
    std::string magic(4, '\0');
    if (!stream.read(magic.data(), 4) || !magic.starts_with("CDF"))
      return;
    countBytes = magic[3] == 5 ? 8 : 4;
    offsetBytes = magic[3] == 1 ? 4 : 8;
    double records = number(countBytes);
    if (records == std::ldexp(1, 8 * countBytes) - 1)
      records = 0; // Written as a stream: the file's size gives the count.

    for (auto left = listLength(); left > 0; --left) {
      skip(number(countBytes));
      lengths.push_back(number(countBytes));
    }
    skipAttributes();
    std::vector<Extent> extents;
    for (auto left = listLength(); left > 0; --left)
      extents.push_back(readVariable());

    double recordBytes = 0;
    bool padRecords = std::ranges::count(extents, true, &Extent::record) > 1;
    for (const Extent &extent : extents)
      if (extent.record)
        recordBytes += padRecords ? padded(extent.bytes) : extent.bytes;
    double end = 0;
    for (auto [begin, bytes, record] : extents)
      if (!record || records > 0)
        end = std::max(end, begin + bytes + (record ? (records - 1) * recordBytes : 0));
    if (end > size)
      throw Error(path, " is truncated: its header claims ", fixed(end, 0), " bytes, and it has ",
                  fixed(size, 0));
  }

private:
  struct Extent {
    double begin, bytes;
    bool record;
  };

  static double padded(double bytes) { return 4 * std::ceil(bytes / 4); }

  void require(bool sound) const {
    if (!sound)
      throw Error(path, " is truncated or damaged within its header");
  }

  double number(int bytes) {
    double value = 0;
    for (; bytes > 0; --bytes)
      value = 256 * value + stream.get();
    require(stream.good());
    return value;
  }

  int64_t count() {
    double value = number(countBytes);
    require(value <= size);
    return static_cast<int64_t>(value);
  }

  int64_t listLength() {
    number(4);
    return count();
  }

  void skip(double bytes) {
    require(bytes <= size);
    stream.seekg(static_cast<std::streamoff>(padded(bytes)), std::ios::cur);
  }

  double typeBytes() {
    static constexpr int bytes[] = {1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    double type = number(4);
    require(type >= 1 && type <= std::size(bytes));
    return bytes[static_cast<int>(type) - 1];
  }

  void skipAttributes() {
    for (auto left = listLength(); left > 0; --left) {
      skip(number(countBytes));
      double each = typeBytes();
      skip(each * number(countBytes));
    }
  }

  Extent readVariable() {
    Extent extent{0, 1, false};
    skip(number(countBytes));
    for (auto left = count(); left > 0; --left) {
      int64_t dimension = count();
      require(dimension < std::ssize(lengths));
      extent.record |= lengths[dimension] == 0;
      extent.bytes *= std::max(lengths[dimension], 1.0);
    }
    skipAttributes();
    extent.bytes *= typeBytes();
    number(countBytes);
    extent.begin = number(offsetBytes);
    return extent;
  }

  std::string path;
  std::ifstream stream;
  double size;
  int countBytes = 4, offsetBytes = 4;
  std::vector<double> lengths;
};

} // namespace

void requireCompleteClassicFile(const std::string &path) { ClassicHeader(path).check(); }

} // namespace graupel::runtime
