#!/usr/bin/env bash
# usage: build.sh tiles|flat BOUNDED|UNBOUNDED      (in a folder below the one that holds tools.sh)
# Builds NAME.BOUNDS.{hand,remapped,clang,nvcc}.cubin. Fails unless the plugin remaps every kernel.
set -euo pipefail
# shellcheck source=test/gpu/tools.sh.in
source ../tools.sh
source=$(dirname "$0")/$1.cu
name=$1.$2

compile=("$clang" "${cuda_flags[@]}" --cuda-gpu-arch=sm_90a --cuda-device-only -S -Werror "-D$2" "$source")
"${compile[@]}" -DBY_HAND -o "$name.hand.ptx"
"${compile[@]}" -o "$name.clang.ptx"
with_plugin "${compile[@]}" -fpass-plugin="$plugin" -Rpass=warpfence -o "$name.remapped.ptx" 2>&1 | tee "$name.log"
[[ $(grep -c 'had an* .* bank conflict' "$name.log") == $(grep -c '^KERNEL' "$source") ]]
for build in hand clang remapped; do "$ptxas" -arch=sm_90a "$name.$build.ptx" -o "$name.$build.cubin"; done
"$(dirname "$ptxas")/nvcc" -O3 -arch=sm_90a -cubin "-D$2" "$source" -o "$name.nvcc.cubin"
