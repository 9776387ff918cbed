"""The POP factors, whose product explains how one run's time differs from another's."""

from dataclasses import dataclass

from graupel.report.records import Run

_MPI = {"mpiLoadBalance": "MPI load balance", "mpiCommunicationEfficiency": "MPI communication"}
_OPENMP = {
    "ompLoadBalance": "OpenMP load balance",
    "ompSchedulingEfficiency": "OpenMP scheduling",
    "ompSerializationEfficiency": "OpenMP serialisation",
}
_GPU = {
    "gpuLoadBalance": "GPU load balance",
    "gpuCommunicationEfficiency": "GPU communication",
    "gpuOrchestrationEfficiency": "GPU orchestration",
}


@dataclass(frozen=True)
class Factor:
    name: str
    depth: int
    value: float | None  # None if it was not measured
    is_leaf: bool = True


def _computation(run: Run, reference: Run) -> list[Factor]:
    """For each column, so that it serves strong and weak scaling alike."""
    growth = run.columns / reference.columns
    scalings: list[float | None] = [None, None, None]
    if min(run.instructions, run.cycles, reference.instructions, reference.cycles) > 0:
        scalings = [
            growth * reference.instructions / run.instructions,
            (run.instructions / run.cycles) / (reference.instructions / reference.cycles),
            (run.cycles / run.useful) / (reference.cycles / reference.useful),
        ]
    names = () if run.gpus else ("Instruction scaling", "IPC scaling", "Frequency scaling")
    whole = growth * reference.useful / run.useful
    return [
        Factor("Computation scaling", 1, whole, is_leaf=None in scalings),
        *(Factor(name, 2, value) for name, value in zip(names, scalings)),
    ]


def hierarchy(run: Run, reference: Run) -> list[Factor]:
    """Each factor is the product of those one step deeper."""

    def leaves(names: dict[str, str], depth: int) -> list[Factor]:
        return [Factor(name, depth, run.factors[key]) for key, name in names.items()]

    if run.gpus:
        parallel = leaves(_GPU, 2)
    else:
        parallel = [
            Factor("MPI", 2, run.factors["mpiParallelEfficiency"], is_leaf=False),
            *leaves(_MPI, 3),
            Factor("OpenMP", 2, run.factors["ompParallelEfficiency"], is_leaf=False),
            *leaves(_OPENMP, 3),
        ]
    efficiency, computation = run.factors["parallelEfficiency"], _computation(run, reference)
    return [
        Factor("Global efficiency", 0, efficiency * (computation[0].value or 0), is_leaf=False),
        Factor("Parallel efficiency", 1, efficiency, is_leaf=False),
        *parallel,
        *computation,
    ]
