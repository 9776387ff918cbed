#include "frontend/sources/Listing.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace graupel::frontend;

Place Listing::locate(size_t offset) const {
  auto next = partition_point(runs, [&](const auto &run) { return run.first <= offset; });
  if (next == runs.begin())
    return {};
  auto [start, place] = *std::prev(next);
  place.column += offset - start;
  return place;
}

namespace {
/// Writes characters at their places in the source, as far as that keeps their meaning.
class Typesetter {
public:
  void put(char character, Place place) {
    if (character == '\n')
      return endLine();
    if (statementLine.empty()) {
      if (character == ' ' || character == ';')
        return;
      if (text.empty() || place.file != at.file || place.line != at.line)
        text += "#line " + utostr(place.line) + " \"" + getPlaceholder(place.file) + "\"\n";
      at = {place.file, place.line, 1};
      padTo(place.column);
    } else if (isDigit(statementLine.back()) && isAlpha(character) &&
               all_of(statementLine, isDigit)) {
      append(' '); // Fixed form has lost the blank after a label.
    } else if (place.file == at.file && place.line > at.line && statementLine.front() != '!') {
      text += "&" + std::string(place.line - at.line, '\n');
      at = {place.file, place.line, 1};
      padTo(place.column - 1);
      append('&');
    } else if (statementLine.back() == ' ' && quote == 0) {
      padTo(place.column);
    }
    if (character == '\'' || character == '"')
      quote = quote == 0 ? character : quote == character ? '\0' : quote;
    statementLine += character;
    append(character);
  }

  std::string text;

private:
  void append(char character) {
    text += character;
    ++at.column;
  }
  void padTo(unsigned column) {
    while (at.column < column)
      append(' ');
  }
  void endLine() {
    if (statementLine.empty())
      return;
    text += '\n';
    ++at.line;
    statementLine.clear();
    quote = 0;
  }

  Place at;
  std::string statementLine; ///< The characters since the last line that was not continued.
  char quote = 0;            ///< That opened the current literal.
};
} // namespace

std::string Listing::render(std::vector<Edit> edits) const {
  // An insertion comes before a replacement that starts there, and a long one before a short one.
  sort(edits, [](const Edit &a, const Edit &b) {
    return std::tuple(a.span.begin, a.span.end != a.span.begin, b.span.end) <
           std::tuple(b.span.begin, b.span.end != b.span.begin, a.span.end);
  });
  Typesetter typesetter;
  size_t offset = 0;
  auto copyUpTo = [&](size_t end) {
    for (; offset < end; ++offset)
      typesetter.put(text[offset], locate(offset));
  };
  for (const Edit &edit : edits) {
    if (edit.span.begin < offset)
      continue;
    copyUpTo(edit.span.begin);
    for (char character : edit.text)
      typesetter.put(character, locate(offset));
    offset = edit.span.end;
  }
  copyUpTo(text.size());
  return std::move(typesetter.text);
}

std::string graupel::frontend::restorePaths(StringRef text, ArrayRef<std::string> files) {
  std::string restored;
  for (size_t start; (start = text.find("/<file")) != StringRef::npos;) {
    StringRef rest = text.substr(start + strlen("/<file"));
    size_t file = 0;
    bool isPlaceholder =
        !rest.consumeInteger(10, file) && rest.consume_front(">") && file < files.size();
    restored += isPlaceholder ? text.take_front(start).str() + files[file]
                              : text.drop_back(rest.size()).str();
    text = rest;
  }
  return restored + text.str();
}
