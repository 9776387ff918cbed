#!/usr/bin/env bash
# Times Graupel under each schedule beside its gfortran build, in f64 and f32.
#
#   benchmarks/cpu.sh [BENCH-OPTION...]     such as --input storms.nc --qnc 2e8 --columns 40960
#
#   PROCESSOR   a name that both LLVM and gfortran know, such as znver3 (default: this machine's)
#   SCHEDULES   which to time, of auto, reference, gather and A to H (default: all but
#               reference, which is A)
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
PATH=$root/build/bin:$PATH
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

for precision in f64 f32; do
  kind=()
  [ $precision = f64 ] || kind=(-DSINGLE_PRECISION)
  libraries=("$folder/libgfortran_$precision.so")
  graupel-opt "$root/kernels/graupel.f90" --entry graupel_run "${kind[@]}" --emit=baseline \
    --fc="gfortran -O3 -ffast-math -march=${PROCESSOR:-native}" -o "${libraries[0]}"
  for schedule in ${SCHEDULES:-auto gather A B C D E F G H}; do
    case $schedule in
    [A-H]) option=--variant=$schedule ;;
    gather) option='--sdf-guard=name=MASK mode=gather' ;;
    *) option=--schedule=$schedule ;;
    esac
    libraries+=("$folder/lib${schedule}_$precision.so")
    graupel-opt "$root/kernels/graupel.mlir" --target="cpu${PROCESSOR:+:$PROCESSOR}" \
      --precision=$precision "$option" --emit=shared -o "${libraries[-1]}"
  done
  graupel-run bench "${libraries[@]}" "$@"
done
