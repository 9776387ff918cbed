#include "frontend/sources/Outliner.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace graupel::frontend;
using Kind = Piece::Kind;

static void extend(Span &span, Span added) {
  if (added.end != 0)
    span = {span.end == 0 ? added.begin : span.begin, added.end};
}

Outline Outliner::finish() {
  assert(pieces.size() == 1 && "every piece is closed");
  outline.units = std::move(pieces.front().children);
  return std::move(outline);
}

Span Outliner::locate(StringRef source) const {
  assert(source.begin() >= text.begin() && source.end() <= text.end());
  source = source.trim();
  return {static_cast<size_t>(source.begin() - text.begin()),
          static_cast<size_t>(source.end() - text.begin())};
}

Piece &Outliner::getCurrent() {
  std::vector<Piece> &children = getOpen().children;
  return !children.empty() && children.back().kind == Kind::Part ? children.back() : getOpen();
}

bool Outliner::open(Kind kind, uint32_t traits, bool flat) {
  if (flatDepth == 0) {
    Piece &piece = pieces.emplace_back();
    piece.kind = kind;
    piece.traits = traits;
    if (piece.isUnit() && kind != Kind::Interface)
      constructNames.clear();
  }
  flatDepth += flat;
  return true;
}

void Outliner::close(bool flat) {
  flatDepth -= flat;
  if (flatDepth > 0)
    return;
  Piece piece = std::move(pieces.back());
  pieces.pop_back();
  Piece &outer = getOpen();
  extend(outer.span, piece.span);
  if (piece.isUnit())
    piece.children.back().mentions.clear(); // END repeats the name.
  if (piece.kind == Kind::Construct && !piece.label && !piece.children.empty())
    piece.label = piece.children.front().label;
  // The selectors of an ASSOCIATE lie outside its scope.
  if (piece.has(Piece::Scoping))
    piece.mentions = std::exchange(piece.children.front().mentions, {});
  if (piece.kind == Kind::Interface && outer.has(Piece::Generic))
    outer.declares.push_back(piece.name);
  // An interface block without a generic name only brackets its bodies.
  if (piece.kind == Kind::Declaration && piece.traits == Piece::Callable &&
      piece.declares.empty() && piece.children.front().kind == Kind::Frame)
    append_range(outer.children, std::move(piece.children));
  else
    outer.children.push_back(std::move(piece));
}

bool Outliner::openStatement(StringRef source, std::optional<uint64_t> label) {
  open(Kind::Frame);
  if (getOpen().span.end == 0)
    getOpen().label = label;
  extend(getOpen().span, locate(source));
  return true;
}

void Outliner::closeStatement() {
  names = Names::AreMentioned;
  Piece &statement = getOpen();
  if (flatDepth > 0)
    return;
  if (&getCurrent() != &statement) {
    size_t end = statement.span.end;
    // The list of a PARAMETER statement is in parentheses.
    if (text.substr(0, statement.children.front().span.begin).rtrim().ends_with("("))
      --end;
    for (Piece &part : reverse(statement.children)) {
      part.span.end = end;
      end = text.rfind(',', part.span.begin);
    }
  } else if (statement.kind == Kind::Declaration && statement.declares.empty()) {
    statement.kind = Kind::Frame; // SAVE without a list.
  }
  close();
}

bool Outliner::classify(Kind kind, uint32_t traits, Names role) {
  if (flatDepth == 0) {
    getOpen().kind = kind;
    getOpen().traits |= traits;
    names = role;
  }
  return true;
}

bool Outliner::mark(uint32_t traits) {
  if (flatDepth == 0)
    getCurrent().traits |= traits;
  return true;
}

void Outliner::nameUnit(StringRef name) {
  getOpen(1).name = name;
  declare(getOpen(1), name);
}

Piece &Outliner::addPart(StringRef source, std::string declared) {
  if (flatDepth > 0)
    return getOpen();
  skip(source);
  Piece &part = getOpen().children.emplace_back();
  part.kind = Kind::Part;
  part.span = locate(source);
  part.declares.push_back(std::move(declared));
  return part;
}

void Outliner::declare(Piece &piece, StringRef name) {
  skip(name);
  piece.declares.push_back(name.str());
}

void Outliner::visitName(StringRef name) {
  Span span = locate(name);
  Mention mention = prepared.lookup(span.begin);
  prepared.erase(span.begin);
  if (!mention.name.empty())
    return;
  StringRef before = text.take_front(span.begin).rtrim(' '),
            after = text.substr(span.end).ltrim(' ');
  if (expressionDepth == 0 && mention.role == Mention::Role::Value) {
    if (after.starts_with(":") && !after.starts_with("::"))
      constructNames.insert(name);
    if (constructNames.contains(name))
      return;
    if (names == Names::AreDeclared)
      return getOpen().declares.push_back(name.str());
    if (names == Names::StartParts) {
      // A COMMON block is declared as "/name".
      bool isBlock = before.ends_with("/");
      addPart(isBlock ? before.take_back() : name, (isBlock ? "/" : "") + name.str());
      return;
    }
  }
  mention.name = name;
  mention.offset = span.begin;
  mention.mayBeSet |= expressionDepth == 0;
  mention.isSelected = after.starts_with("%");
  getCurrent().mentions.push_back(std::move(mention));
}

void Outliner::visitReal(StringRef digits) {
  double value = 0;
  if (digits.find_first_of("dq") == StringRef::npos && to_float(digits.trim(), value) &&
      static_cast<float>(value) != value)
    outline.roundedLiterals.push_back(locate(digits));
}
