#!/usr/bin/env bash
# Times whole runs of graupel-run under mpirun, files included, with one thread for each rank.
#
#   benchmarks/scaling.sh LIBRARY
#
#   RANKS    which numbers to time (default: 1 2 4 8 16)
#   STRONG   the columns of the strong-scaling runs (default: 163840)
#   WEAK     the columns for each rank in the weak-scaling runs (default: 10240)
#   STEPS    the steps of a run (default: 50)
set -euo pipefail
library=${1:?usage: benchmarks/scaling.sh LIBRARY}
PATH=$(cd "$(dirname "$0")/.." && pwd)/build/bin:$PATH
read -ra ranks <<<"${RANKS:-1 2 4 8 16}"
strong=${STRONG:-163840} weak=${WEAK:-10240}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

for count in "${ranks[@]}"; do
  printf '%s\n' "$strong" $((weak * count))
done | sort -u | xargs -P 0 -I {} graupel-run generate --columns {} --output "$folder/{}.nc" >&2

# seconds RANKS COLUMNS
seconds() {
  local start=$EPOCHREALTIME
  OMP_NUM_THREADS=1 mpirun -n "$1" graupel-run run "$library" --input "$folder/$2.nc" --qnc 2e8 \
    --steps "${STEPS:-50}" --output "$folder/out.nc" </dev/null >&2 || return
  awk "BEGIN { print $EPOCHREALTIME - $start }"
  rm "$folder/out.nc"
}

for count in "${ranks[@]}"; do
  fixed=$(seconds "$count" "$strong")
  growing=$(seconds "$count" $((weak * count)))
  echo "$count $fixed $growing"
done | awk '
  NR == 1 { work = $1 * $2; time = $3; print "ranks  strong s  efficiency  weak s  efficiency" }
  { printf "%5d  %8.2f  %10.2f  %6.2f  %10.2f\n", $1, $2, work / ($1 * $2), $3, time / $3 }'
