#include "runtime/commands/Commands.h"
#include "runtime/support/Text.h"

#include <iostream>

namespace graupel::runtime {

void info(const std::string &path) {
  Library library(path);
  std::string dropped = library->dropped_guards;
  std::cout << "name            " << library->name << "\n"
            << "entry           " << library->entry << "\n"
            << "kind            " << library->kind << "\n"
            << "target          " << library->target << "\n"
            << "precision       " << library.precision() << "\n"
            << "math            " << library->math << "\n"
            << "dropped guards  " << (dropped.empty() ? "none" : dropped) << "\n"
            << "built by        graupel " << library->compiler << "\n"
            << "ABI version     " << library->abi_version << "\n"
            << "schedule        " << library->schedule << "\n\n";

  static constexpr const char *intents[] = {"in", "out", "inout"};
  std::vector<std::vector<std::string>> rows{{"argument", "type", "intent", "rank"}};
  for (const graupel_parameter &each : library.parameters())
    rows.push_back({each.name, typeName(each.type), intents[each.intent], concat(each.rank)});
  std::cout << table(rows);
}

} // namespace graupel::runtime
