#!/usr/bin/env bash
# Times libraries on generated fields of every cloud cover, clumped and scattered.
#
#   benchmarks/inputs.sh LIBRARY... [BENCH-OPTION...]     such as --grid R2B6 --repeats 7
#
# It prints each library's median in milliseconds.
set -euo pipefail
PATH=$(cd "$(dirname "$0")/.." && pwd)/build/bin:$PATH

for field in 0 {0.05,0.25,1}{,' --scattered'}; do
  read -ra options <<<"--cloud-cover $field"
  graupel-run bench "$@" "${options[@]}" --qnc 2e8 | awk -v field="${options[*]}" '
    $2 == "generated" || $2 == "baseline" { row = row sprintf("%10s", $4 == "once" ? $5 : $8) }
    END { printf "%-32s%s\n", field, row }'
done
