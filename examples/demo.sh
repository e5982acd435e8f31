#!/usr/bin/env bash
# Compiles reduce.cu without the plugin and with it, and runs both: on the GPU if there is one, else on the
# test executor. `./dev demo` runs it.
# usage: demo.sh OUTPUT_FOLDER PLUGIN PTXRUN CUDA_LIBDIR CLANG [FLAG...]
set -euo pipefail
output=$1 plugin=$2 ptxrun=$3 libdir=$4
clang=("${@:5}" -O2 --cuda-gpu-arch=sm_75)
with_plugin=("-fpass-plugin=$plugin" -Rpass=warpfence)
readonly CANNOT_RUN=2 THREADS=256
mkdir -p "$output"
rm -f "$output"/reduce.cu.*
cd "$(dirname "${BASH_SOURCE[0]}")"

# run_on_gpu NAME [FLAG...]: the PTX is embedded, so that the driver can compile it for a newer GPU.
run_on_gpu() {
  "${clang[@]}" "${@:2}" --cuda-include-ptx=all reduce.cu -o "$output/$1" \
    "-L$libdir" -lcudart_static -ldl -lrt -pthread || exit
  "$output/$1"
}

# run_on_executor NAME [FLAG...]
run_on_executor() {
  local expected=$((THREADS * (THREADS - 1) / 2)) text sum
  "${clang[@]}" "${@:2}" --cuda-device-only -S reduce.cu -o "$output/$1.ptx" || exit
  text=$("$ptxrun" "$output/$1.ptx" "--arg=iota:$THREADS" --arg=zeros:1 --print=1:1) || true
  sum=$(sed -n 's/^arg.*: *//p' <<<"$text")
  echo "the sum of 0 to $((THREADS - 1)) is $expected; the kernel computed $sum"
  [[ $sum == "$expected" && $text == *'result: clean'* ]]
}

# show NAME [FLAG...]
show() {
  if "$run" "$@"; then echo "=> right"; else
    echo "=> wrong"
    return 1
  fi
}

run=run_on_gpu place="the GPU" status=0
run_on_gpu plain >"$output/probe.txt" || status=$?
if ((status == CANNOT_RUN)); then
  run=run_on_executor place="the test executor (a CPU simulation), as there is no usable GPU"
fi
echo "Running examples/reduce.cu on $place."

printf '\nWithout the plugin:\n'
if show plain; then echo "The race did not strike this time."; fi

printf '\nWith -fpass-plugin=%s -Rpass=warpfence:\n' "${plugin##*/}"
show repaired "${with_plugin[@]}" "-mllvm=-warpfence-report=$output"
printf '\nThe report is %s\n' "$output"/reduce.cu.*.html
