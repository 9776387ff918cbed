#include "runtime/support/Text.h"

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace graupel::runtime {

std::string lowerCase(std::string text) {
  for (char &letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::vector<std::string> split(const std::string &text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);)
    if (!part.empty())
      parts.push_back(part);
  return parts;
}

bool isAmong(const std::string &word, const std::string &words) {
  return std::ranges::count(split(words, ' '), word) > 0;
}

std::optional<double> parseNumber(std::string text) {
  text = lowerCase(text);
  std::ranges::replace(text, 'd', 'e');
  std::istringstream stream(text);
  double value = 0;
  if (stream >> value && stream.eof())
    return value;
  return std::nullopt;
}

std::string fixed(double value, int decimals) {
  return concat(std::fixed, std::setprecision(decimals), value);
}

std::string scientific(double value) {
  return value == 0 ? "0" : concat(std::scientific, std::setprecision(2), value);
}

std::string percent(double share) {
  if (share > 0 && share < 1e-4)
    return "<0.01%";
  if (share < 1 && share > 1 - 1e-4)
    return ">99.99%";
  return (share < 100 ? fixed(100 * share, 2) : scientific(100 * share)) + "%";
}

std::string byteSize(double bytes) {
  if (bytes < 1024)
    return fixed(bytes, 0) + " B";
  for (const char *unit : {" KiB", " MiB", " GiB"}) {
    bytes /= 1024;
    if (bytes < 1024)
      return fixed(bytes, 1) + unit;
  }
  return concat(std::setprecision(3), bytes / 1024, " TiB");
}

std::string table(const std::vector<std::vector<std::string>> &rows) {
  std::vector<size_t> widths;
  for (const auto &row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto &row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      std::string padding(widths[i] - row[i].size(), ' ');
      text += i == 0 ? row[i] + padding : "  " + padding + row[i];
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

} // namespace graupel::runtime
