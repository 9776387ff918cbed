// Text for messages and reports.
#ifndef GRAUPEL_RUNTIME_SUPPORT_TEXT_H
#define GRAUPEL_RUNTIME_SUPPORT_TEXT_H

#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace graupel::runtime {

template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <typename Items>
std::string join(const Items &items, const char *separator = ", ") {
  std::string text;
  for (const auto &item : items)
    text += concat(text.empty() ? "" : separator, item);
  return text;
}

std::string lowerCase(std::string text);
std::vector<std::string> split(const std::string &text, char separator);

/// Whether `word` is one of the words, which spaces separate.
bool isAmong(const std::string &word, const std::string &words);

/// The finite number that the whole text spells, in C's or Fortran's notation.
std::optional<double> parseNumber(std::string text);

std::string fixed(double value, int decimals);
std::string scientific(double value);
std::string percent(double share);
std::string byteSize(double bytes);

/// Aligns the cells: the first column to the left, the others to the right.
std::string table(const std::vector<std::vector<std::string>> &rows);

} // namespace graupel::runtime

#endif
