// Finds the columns and levels of an input, and lays each variable on them.
#ifndef GRAUPEL_RUNTIME_LOADING_GRIDFITTER_H
#define GRAUPEL_RUNTIME_LOADING_GRIDFITTER_H

#include "runtime/loading/Binding.h"

namespace graupel::runtime {

class GridFitter {
public:
  GridFitter(const Input &input, const BindingOptions &options, const Notes &notes,
             Binding &binding)
      : input(input), options(options), notes(notes), binding(binding), manifest(*binding.manifest),
        time(input.options().time), inPlace(input.options().inPlace) {}

  /// Sets the binding's grid, or at least its sizes, from the variable of an argument of this rank.
  void find(const Variable &anchor, int rank, const std::optional<Variable> &heights);

  /// Gives the argument the variable's shape, and returns the layout in which to read it. With
  /// `heights`, the argument is the thickness between them.
  Layout place(Argument &argument, const Variable &variable, bool heights) const;

  /// Whether their levels may run the other way than those of the fields.
  bool hasOwnOrder(const Variable &heights) const;

private:
  void findInPlace(const Variable &anchor, const std::optional<Variable> &heights);
  void setGrid(const Layout &grid);
  std::optional<Variable> findStandard(const char *name) const;
  bool isBottomUp(const Layout &grid, const Variable &anchor,
                  const std::optional<Variable> &heights) const;
  std::optional<Layout> fit(const Variable &variable, const Layout &grid) const;

  [[noreturn]] void refuseMisfit(const Argument &argument, const Variable &variable) const;
  void placeOnColumns(Argument &argument, int64_t levels) const;
  Layout placeSpecies(Argument &argument, const Layout &stored) const;
  Layout placeInPlace(Argument &argument, const Variable &variable, bool heights,
                      bool mustFit) const;

  const Input &input;
  const BindingOptions &options;
  const Notes &notes;
  Binding &binding;
  const Manifest &manifest;
  int64_t time;
  bool inPlace;
};

} // namespace graupel::runtime

#endif
