#include "runtime/bench/Profile.h"

#include "runtime/support/Error.h"

#include <nlohmann/json.hpp>

namespace graupel::runtime {

constexpr int notesVersion = 1;
constexpr int64_t workRows = 5;

void Work::add(const Work &other, double times) {
  for (double Work::*count :
       {&Work::operations, &Work::functions, &Work::bytes, &Work::busyLanes, &Work::issuedLanes})
    this->*count += times * other.*count;
}

std::optional<Profile> Profile::of(const Library &library) {
  return library.profile() ? std::optional(Profile(library)) : std::nullopt;
}

Profile::Profile(const Library &library) : library(library) {
  try {
    auto notes = nlohmann::json::parse(library.profile()->notes);
    if (notes.at("version") != notesVersion)
      throw Error(library.path(), " has a profile of version ", notes["version"],
                  ", and this graupel-run knows version ", notesVersion, "; build it again");
    for (const auto &each : notes.at("phases"))
      phases.push_back({each.at("name"), each.at("place")});
    for (const auto &each : notes.at("kernels"))
      kernels.push_back({each.at("name"), each.at("place"), each.at("lanes")});
    for (const auto &each : notes.at("branches"))
      branches.push_back({each.at("guard"), each.at("place")});
    notes.at("locals").get_to(locals);
    notes.at("stamps").get_to(stamps);
    notes.at("phases_keep_schedule").get_to(phasesKeepSchedule);
  } catch (const nlohmann::json::exception &) {
    throw Error(library.path(), " has a damaged profile; build it again");
  }
}

static std::string localName(size_t index) { return concat("graupel_local_", index + 1); }

std::string Profile::nameOf(const Argument &argument) const {
  for (size_t i = 0; i < locals.size(); ++i)
    if (argument.name == localName(i))
      return locals[i];
  return argument.result;
}

/// The library's arguments in the probe's types, and then the probe's own, which start as zeros.
/// One that has no shape is empty.
static Binding extend(Binding binding, const Library &probe,
                      const std::map<std::string, std::vector<int64_t>> &shapes) {
  for (size_t i = 0; i < probe.parameters().size(); ++i) {
    const graupel_parameter &parameter = probe.parameters()[i];
    if (i == binding.arguments.size()) {
      Argument &added = binding.arguments.emplace_back();
      added.name = parameter.name;
      added.intent = static_cast<graupel_intent>(parameter.intent);
      if (auto shape = shapes.find(added.name); shape != shapes.end())
        added.shape = shape->second;
      added.shape.resize(parameter.rank);
    }
    binding.arguments[i].type = static_cast<graupel_type>(parameter.type);
  }
  return binding;
}

static void zeroFurtherArguments(const Binding &own, const Binding &extended, State &state) {
  for (size_t i = own.arguments.size(); i < extended.arguments.size(); ++i)
    state.set(i, Values(extended.arguments[i].valuesPerColumn()));
}

std::shared_ptr<Trial> Profile::start(const Library &probe, const Binding &binding,
                                      const State &input, const Shapes &shapes) const {
  auto trial = std::make_shared<Trial>(probe, extend(binding, probe, shapes), input.columns(),
                                       static_cast<int>(phases.size()));
  copyArguments(binding, input, trial->after);
  zeroFurtherArguments(binding, trial->binding, trial->after);
  return trial;
}

std::shared_ptr<Trial> Profile::start(Probe probe, const Binding &binding,
                                      const State &input) const {
  const graupel_profile &all = *library.profile();
  graupel_probe image = probe == Source ? all.source : probe == Single ? all.single : all.phases;
  if (image.bytes == 0)
    return nullptr;

  auto atLeastOne = [](const auto &items) { return std::max<int64_t>(std::ssize(items), 1); };
  Shapes shapes{{"graupel_extents", {GRAUPEL_MAX_RANK, atLeastOne(locals)}},
                {"graupel_branches", {2, atLeastOne(branches)}}};
  if (!locals.empty()) {
    std::shared_ptr<Trial> sizer = start(Library(library, all.source), binding, input, shapes);
    sizer->runPhase(0);
    Values extents = sizer->after.get(sizer->find("graupel_extents").value());
    for (size_t i = 0; i < locals.size() * GRAUPEL_MAX_RANK; ++i)
      shapes[localName(i / GRAUPEL_MAX_RANK)].push_back(std::max<int64_t>(extents[i], 0));
  }
  return start(Library(library, image), binding, input, shapes);
}

std::vector<Branch> Profile::branchesOf(const Trial &source) const {
  std::vector<Branch> counted = branches;
  Values counts = source.after.get(source.find("graupel_branches").value());
  for (size_t i = 0; i < counted.size(); ++i) {
    counted[i].fails = counts[2 * i];
    counted[i].holds = counts[2 * i + 1];
  }
  return counted;
}

std::vector<Work> Profile::countWork(const Binding &binding, const State &input,
                                     int64_t blockWidth) const {
  Library probe(library, library.profile()->work);
  Binding extended =
      extend(binding, probe,
             {{"graupel_work", {workRows, std::ssize(kernels) + 1}}, {"graupel_stamps", stamps}});
  State whole(extended, input.columns()), blocks(extended, input.columns(), blockWidth);
  copyArguments(binding, input, whole);
  zeroFurtherArguments(binding, extended, whole);
  blocks.fillFrom(whole, false);

  Context context(probe);
  std::vector<graupel_value> values;
  for (int64_t block = 0; block < blocks.blocks(); ++block) {
    blocks.describe(block, values);
    context.call(values);
  }
  std::vector<Work> work;
  Values counts = blocks.get(binding.arguments.size());
  for (const double *row = counts.data(); row != counts.data() + counts.size(); row += workRows)
    work.push_back({row[0], row[1], row[2], row[3], row[4]});
  return work;
}

} // namespace graupel::runtime
