#include "runtime/loading/Manifest.h"

#include "runtime/support/Error.h"
#include "runtime/support/PendingFile.h"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

namespace graupel::runtime {

using Object = nlohmann::json;

constexpr int manifestVersion = 1;
static const char *const shippedText =
#include "runtime/ShippedManifest.inc"
    ;

bool Quantity::isCalled(const std::string &name) const {
  return name == argument || name == variable || isAmong(name, otherNames);
}

bool Quantity::is(const char *standardName) const { return isAmong(standardName, standardNames); }

/// A misspelt key would switch a check off without a word.
static void checkKeys(const Object &object, const std::string &known) {
  if (!object.is_object())
    throw Error(object.dump(), " must be an object, with keys from: ", known);
  for (const auto &item : object.items())
    if (!isAmong(item.key(), known))
      throw Error("the key '", item.key(), "' is none of: ", known);
}

static std::string numberOrText(const Object &value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

static Quantity parseQuantity(const std::string &name, const Object &stored) {
  checkKeys(stored,
            "variable other_names standard_names long_name units rank default positive peak "
            "refers_to_columns read_where_active");
  Quantity quantity;
  quantity.argument = lowerCase(name);
  quantity.variable = stored.value("variable", quantity.argument);
  quantity.otherNames = stored.value("other_names", "");
  quantity.standardNames = stored.value("standard_names", "");
  quantity.units = stored.value("units", "");
  quantity.longName = stored.value("long_name", "");
  quantity.positive = stored.value("positive", false);
  quantity.refersToColumns = stored.value("refers_to_columns", false);
  quantity.readWhereActive = stored.value("read_where_active", false);
  if (stored.contains("default"))
    quantity.usual = lowerCase(numberOrText(stored["default"]));
  if (stored.contains("rank"))
    quantity.rank = stored["rank"].get<int>();
  if (stored.contains("peak"))
    quantity.peak = Interval{stored["peak"].at(0), stored["peak"].at(1)};
  quantity.isField = !stored.contains("default") || stored.contains("units");
  return quantity;
}

static Manifest parse(const std::string &text, const std::string &name) {
  Manifest manifest;
  std::string part;
  try {
    const Object stored = Object::parse(text);
    if (stored.value("format", "") != "graupel-manifest" ||
        stored.value("version", 0) != manifestVersion)
      throw Error(R"(it must have "format": "graupel-manifest" and "version": )", manifestVersion);
    checkKeys(stored,
              "format version entries top_down independent_columns arguments definitions budgets");
    manifest.topDown = stored.value("top_down", false);
    manifest.independentColumns = stored.value("independent_columns", false);
    for (const Object &entry : stored.value("entries", Object::array())) {
      checkKeys(entry, "name arguments");
      manifest.entries.emplace_back(lowerCase(entry.value("name", "")),
                                    lowerCase(entry.at("arguments")));
    }
    for (const auto &[argument, entry] : stored.value("arguments", Object::object_t())) {
      part = concat("argument '", argument, "': ");
      manifest.quantities.push_back(parseQuantity(argument, entry));
    }
    part = "definitions: ";
    for (const auto &[defined, formula] : stored.value("definitions", Object::object_t()))
      manifest.definitions[lowerCase(defined)] = numberOrText(formula);
    part = "budgets: ";
    for (const Object &budget : stored.value("budgets", Object::array())) {
      checkKeys(budget, "name terms outflow unless_negative");
      manifest.budgets.push_back({budget.at("name"), budget.at("terms"),
                                  budget.value("outflow", "0"),
                                  lowerCase(budget.value("unless_negative", ""))});
      if (manifest.budgets.back().terms.empty())
        throw Error(budget["name"], " has no terms");
    }
  } catch (const std::exception &problem) {
    std::string_view reason = problem.what();
    if (reason.starts_with("[json"))
      reason.remove_prefix(reason.find(' ') + 1);
    throw Error("cannot use ", name, ": ", part, reason);
  }
  return manifest;
}

const Manifest &Manifest::shipped() {
  static const Manifest manifest = parse(shippedText, "the shipped manifest");
  return manifest;
}

static bool isFor(const Manifest &manifest, const Library &library, const Notes &notes) {
  return manifest.entries.empty() || std::ranges::any_of(manifest.entries, [&](const auto &entry) {
           return (entry.first.empty() || entry.first == lowerCase(library->entry)) &&
                  std::ranges::is_permutation(notes.arguments, split(entry.second, ' '), {},
                                              &Notes::Argument::name);
         });
}

std::shared_ptr<const Manifest> Manifest::of(const Library &library, const std::string &file) {
  Notes notes = Notes::of(library);
  if (file.empty() && notes.manifest.empty()) {
    auto manifest = std::make_shared<Manifest>(shipped());
    if (!isFor(*manifest, library, notes)) {
      manifest->isOwn = manifest->topDown = manifest->independentColumns = false;
      manifest->budgets.clear();
    }
    return manifest;
  }
  std::string name = file.empty() ? "the manifest in " + library.path() : "the manifest " + file;
  auto manifest = std::make_shared<Manifest>(parse(
      file.empty() ? notes.manifest : concat(std::ifstream(existingFile(file, "manifest")).rdbuf()),
      name));
  if (!isFor(*manifest, library, notes))
    throw Error("cannot use ", name, ": none of its entries has the arguments of ", library->entry);
  for (const Quantity &each : manifest->quantities)
    if (manifest->entries.empty() && !each.is(cf::heights) &&
        std::ranges::count(notes.arguments, each.argument, &Notes::Argument::name) == 0)
      throw Error("cannot use ", name, ": ", library->entry, " has no argument '", each.argument,
                  "'");
  return manifest;
}

const Quantity *Manifest::entryOf(const std::string &argument) const {
  auto found = std::ranges::find(quantities, argument, &Quantity::argument);
  return found == quantities.end() ? nullptr : &*found;
}

const Quantity *Manifest::findField(const std::string &name) const {
  if (const Quantity *own = entryOf(name))
    return own->isField ? own : nullptr;
  auto found = std::ranges::find_if(
      quantities, [&](auto &each) { return each.isField && each.isCalled(name); });
  return found == quantities.end() ? nullptr : &*found;
}

const Quantity &Manifest::standard(const char *name) const {
  auto found = std::ranges::find_if(quantities, [&](auto &each) { return each.is(name); });
  return found == quantities.end() ? shipped().standard(name) : *found;
}

std::string Manifest::defaultOf(const graupel_parameter &parameter) const {
  const Quantity *entry = entryOf(lowerCase(parameter.name));
  if (entry && !entry->usual.empty() && (parameter.rank == 0 || isOwn || entry->isField))
    return entry->usual;
  return parameter.rank == 0 && (parameter.flags & GRAUPEL_INQUIRY) ? "1" : "";
}

} // namespace graupel::runtime
