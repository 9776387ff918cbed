"""Uses the Python package. It runs in a copy of the release's folder, and writes there."""

import warnings

import graupel
import numpy as np
import xarray


def data():
    return xarray.load_dataset("inputs/rain.nc")


def show(label, library):
    dataset = data()
    library.run(dataset, ncol=dataset.sizes["ncol"], nlev=dataset.sizes["nlev"], tau=8.0)
    print(label, *(f"{dataset[name].values.sum():.8f}" for name in ("cloud", "drops", "ground")))


program = graupel.lift("sources/rain.f90", entry="rain", guards={"MASK": "wet", "SIG": "cold"})
print(program.entry, program.guards, program.labels)
show("auto", program.compile())
show("variant D", program.variant("D").using(math="strict").compile(name="d"))
show("stored", graupel.read("ir/rain.mlir").finish("schedules/rain-tiles.schedule").compile())

steps = program.inline().mask("branch").flip().tile(16, loop="i.1").vectorize(loop="i.1", width=4)
print(len(steps.steps), "i.1.tile" in steps.labels, bool(steps.diff(program)))
steps.save("mine.mlir")
steps.save_schedule("mine.schedule")
show("replayed", program.finish("mine.schedule").compile())
library = graupel.load(graupel.read("mine.mlir").export("libmine.so"))
print(library.entry, library.math, library.dropped_guards)
print(*(f"{p.name}:{p.dtype}:{p.intent}:{p.rank}" for p in library.parameters))

arrays = {name: variable.values.T for name, variable in data().items() if variable.ndim}
library(*arrays["heat"].shape, tau=8.0, **arrays)
print(f"by hand {arrays['ground'].sum():.8f}")

warnings.simplefilter("error", graupel.NoEffectWarning)
for mistake in (
    lambda: library(1, 1, tau=8.0, **arrays),
    lambda: library(*arrays["heat"].shape, tau=8.0, **arrays | {"heat": np.float32(1)}),
    lambda: program.tile(8, loop="absent"),
    lambda: program.inline().inline(),
    lambda: graupel.lift("sources/scheme.F90"),
    lambda: graupel.load("libabsent.so"),
):
    try:
        mistake()
    except (TypeError, ValueError, graupel.Error, graupel.NoEffectWarning) as error:
        print(type(error).__name__)
