#include "frontend/sources/Dialects.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace graupel::frontend;

static constexpr size_t kLabelColumns = 5, kStandardColumns = 72;

std::string graupel::frontend::blankOddities(StringRef source, bool isFixedForm) {
  std::string text = source.str();
  replace(text, '\f', ' ');
  for (size_t start = 0; isFixedForm && (start = text.find("/*", start)) != StringRef::npos;
       ++start) {
    StringRef indent = StringRef(text).slice(StringRef(text).rfind('\n', start) + 1, start);
    size_t end = text.find("*/", start + 2);
    if (indent.size() < kLabelColumns && indent.ltrim(' ').empty() && end != StringRef::npos)
      std::replace_if(&text[start], &text[end + 2], [](char c) { return c != '\n'; }, ' ');
  }
  return text;
}

void graupel::frontend::blankDirectives(MutableArrayRef<char> text) {
  for (StringRef line : split(StringRef(text.data(), text.size()), '\n')) {
    line = line.ltrim(' ');
    if (!line.starts_with("!") || line.contains("ignore_tkr"))
      continue;
    size_t length = line.starts_with("!$ ") ? 2 : line.size();
    fill(text.slice(line.data() - text.data(), length), ' ');
  }
}

/// Where a line's comment starts.
static size_t findComment(StringRef line, bool isFixedForm) {
  if (isFixedForm && !line.empty() && StringRef("Cc*").contains(line.front()))
    return 0;
  char quote = 0;
  for (auto [column, character] : enumerate(line))
    if (character == '!' && quote == 0 && !(isFixedForm && column == kLabelColumns))
      return column;
    else if (character == '\'' || character == '"')
      quote = quote == 0 ? character : quote == character ? '\0' : quote;
  return StringRef::npos;
}

bool graupel::frontend::isCutOff(StringRef line) {
  // A tab in the label field leads to column 7, or to the digit that continues a statement.
  std::string expanded = line.str();
  if (size_t tab = line.find('\t'); tab <= kLabelColumns)
    expanded.replace(0, tab + 1, kLabelColumns + !(tab + 1 < line.size() && isDigit(line[tab + 1])),
                     ' ');
  StringRef code = StringRef(expanded).take_front(findComment(expanded, true));
  StringRef rest = code.substr(kStandardColumns).rtrim();
  static const Regex kSequenceNumber("^ *[A-Za-z0-9_.]* *[0-9]+$");
  bool isSequenceNumber = rest.size() > 4 && rest.size() <= 8 && kSequenceNumber.match(rest);
  // Text that is meant for both forms has its & there.
  return !rest.empty() && rest.ltrim() != "&" && !isSequenceNumber;
}

bool graupel::frontend::swallowsNextLine(StringRef line, bool isFixedForm) {
  return line.rtrim().ends_with("\\") && findComment(line, isFixedForm) != StringRef::npos;
}

std::vector<Edit> graupel::frontend::selectHostKinds(const Listing &listing, const Outline &outline,
                                                     const HostFlags &flags) {
  struct Kind {
    int number, precision, range;
  };
  std::vector<Kind> kinds = {{4, 6, 37}};
  if (flags.compiler && flags.compiler->vendor == Vendor::Flang)
    return {};
  if (flags.compiler) {
    kinds.push_back({8, 15, 307});
    if (flags.compiler->hasExtendedReals())
      kinds.push_back({10, 18, 4931});
    if (flags.compiler->vendor != Vendor::Nvidia)
      kinds.push_back({16, 33, 4931});
  }
  std::vector<Edit> edits;
  for (const KindInquiry &inquiry : outline.kindInquiries) {
    StringRef precision = inquiry.precision ? listing.get(*inquiry.precision) : "0";
    StringRef range = inquiry.range ? listing.get(*inquiry.range) : "0";
    // Without a host, only Flang's kinds of two bytes are passed over: nothing can lift them.
    std::string choice = listing.get(inquiry.whole).str();
    if (flags.compiler)
      choice = formatv("-merge(1,0,({0})>{1})-merge(2,0,({2})>{3})", precision,
                       kinds.back().precision, range, kinds.back().range);
    for (Kind kind : reverse(kinds))
      choice = formatv("merge({0},{1},({2})<={3}.and.({4})<={5})", kind.number, choice, precision,
                       kind.precision, range, kind.range);
    edits.push_back({inquiry.whole, choice});
  }
  return edits;
}
