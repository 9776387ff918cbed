#include "runtime/commands/Commands.h"
#include "runtime/loading/Device.h"
#include "runtime/parity/ColumnOrder.h"
#include "runtime/support/Error.h"

#include <iostream>

namespace graupel::runtime {

/// Only the occupancy needs a device.
static void printKernels(const Library &library) {
  std::span kernels(library.gpu()->kernels, library.gpu()->kernel_count);
  std::vector<std::vector<std::string>> rows{
      {"kernel", "block", "registers", "spilled bytes", "shared bytes", "occupancy"}};
  for (const graupel_kernel &each : kernels)
    rows.push_back({each.name, join(each.block, "x"), concat(each.registers),
                    concat(each.spill_bytes), concat(each.shared_bytes), "-"});
  std::string note;
  try {
    Device device(library);
    Context context(library);
    for (int32_t i = 0; i < library.gpu()->kernel_count; ++i)
      rows[i + 1].back() = percent(context.occupancy(i));
    note = "The occupancy is that on " + device.name();
  } catch (const Error &error) {
    note = concat("The occupancy is not known: ", error.what());
  }
  std::cout << "\n" << table(rows) << note << "\n";
}

void info(const std::string &path) {
  Library library(path);
  std::string dropped = library->dropped_guards;
  std::string assumed = join(getAssumedLoops(library));
  std::string inSingle = join(library.partsInSingle());
  std::string processors = library.exportedText("processors");
  Notes notes = Notes::of(library);
  std::cout << "name            " << library->name << "\n"
            << "entry           " << library->entry << "\n"
            << "kind            " << library->kind << "\n"
            << "target          " << library->target
            << (processors.empty() ? "" : concat(" on this machine, out of cpu:", processors))
            << "\n"
            << "precision       " << library.precision()
            << (inSingle.empty() ? "" : ", with f32 in " + inSingle) << "\n"
            << "math            " << library->math << "\n"
            << "dropped guards  " << (dropped.empty() ? "none" : dropped) << "\n"
            << "assume parallel " << (assumed.empty() ? "none" : assumed) << "\n"
            << "profiling       " << (library.profile() ? "yes" : "no") << "\n"
            << "can capture     " << (notes.captures ? "yes" : "no") << "\n"
            << "columns         "
            << (notes.independentColumns ? "independent" : "not known to be independent") << "\n"
            << "built by        graupel " << library->compiler << "\n"
            << "ABI version     " << library->abi_version << "\n"
            << "schedule        " << library->schedule << "\n";
  for (const std::string &source : notes.sources)
    std::cout << "source          " << source << "\n";
  std::cout << "\n";

  static constexpr const char *intents[] = {"in", "out", "inout"};
  std::vector<std::vector<std::string>> rows{{"argument", "type", "intent", "rank"}};
  for (const graupel_parameter &each : library.parameters())
    rows.push_back({each.name, typeName(each.type), intents[each.intent], concat(each.rank)});
  std::cout << table(rows);
  if (library.gpu())
    printKernels(library);
}

} // namespace graupel::runtime
