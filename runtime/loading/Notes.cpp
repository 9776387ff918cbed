#include "runtime/loading/Notes.h"

#include "runtime/support/Error.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace graupel::runtime {

constexpr int notesVersion = 1;

[[noreturn]] static void refuseDamaged(const std::string &owner) {
  throw Error(owner, " has a damaged description of its arguments");
}

static Notes::Argument parseArgument(const nlohmann::json &stored, const std::string &owner) {
  static const std::vector<std::string> roles = {"whole", "columns", "first column only", "first",
                                                 "count"};
  int type = stored.at("type"), intent = stored.at("intent"), rank = stored.at("rank");
  auto role = std::ranges::find(roles, stored.value("role", "whole"));
  if (type < GRAUPEL_F64 || type > GRAUPEL_LOGICAL || intent < GRAUPEL_IN ||
      intent > GRAUPEL_INOUT || rank < 0 || rank > GRAUPEL_MAX_RANK || role == roles.end())
    refuseDamaged(owner);
  Notes::Argument argument{stored.at("name"),
                           static_cast<graupel_type>(type),
                           static_cast<graupel_intent>(intent),
                           rank,
                           stored.at("extents"),
                           static_cast<graupel_role>(role - roles.begin()),
                           stored.value("column_dimension", 0),
                           stored.value("starts_at_first", false),
                           stored.value("unused", false)};
  if (argument.hasColumns() ? argument.columnDimension < 0 || argument.columnDimension >= rank
                            : argument.role != GRAUPEL_WHOLE && rank > 0)
    refuseDamaged(owner);
  return argument;
}

Notes Notes::parse(std::string_view text, const std::string &owner) {
  Notes notes;
  try {
    auto stored = nlohmann::json::parse(text);
    if (stored.at("version") != notesVersion)
      throw Error(owner, " describes its arguments in version ", stored["version"],
                  ", and this graupel knows version ", notesVersion, "; use a newer graupel");
    notes.entry = stored.at("entry");
    for (const auto &each : stored.at("arguments"))
      notes.arguments.push_back(parseArgument(each, owner));
    if (stored.contains("columns")) {
      notes.lastColumn = stored["columns"].at("last");
      notes.independentColumns = stored["columns"].at("independent");
      notes.plainColumns = stored["columns"].at("plain");
    }
    notes.captures = stored.value("captures", false);
    notes.sources = stored.value("sources", std::vector<std::string>());
    notes.manifest = stored.value("manifest", "");
  } catch (const nlohmann::json::exception &) {
    refuseDamaged(owner);
  }
  if (notes.lastColumn >= std::ssize(notes.arguments))
    refuseDamaged(owner);
  return notes;
}

Notes Notes::of(const Library &library) {
  Notes notes;
  if (std::string text = library.exportedText("notes"); !text.empty())
    notes = parse(text, library.path());
  else
    for (const graupel_parameter &each : library.parameters())
      notes.arguments.push_back({lowerCase(each.name), static_cast<graupel_type>(each.type),
                                 static_cast<graupel_intent>(each.intent), each.rank});
  if (notes.arguments.size() != library.parameters().size())
    refuseDamaged(library.path());
  return notes;
}

} // namespace graupel::runtime
