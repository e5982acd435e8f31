#!/usr/bin/env bash
# usage: build-gemm.sh NAME ARCH INSTRUCTION [SWITCH=INTRINSIC]...      (in the folder that holds tools.sh)
# Checks that the corpus's CUTLASS GEMM NAME holds INSTRUCTION, is clean and is left unchanged; and that with
# each SWITCH of switches.cuh on, the plugin puts INTRINSIC in. CUTLASS itself synchronises in inline asm.
# With CUBINS set, it also builds NAME.SWITCH.cubin from each repaired GEMM.
set -euo pipefail
# shellcheck source=test/gpu/tools.sh.in
source ./tools.sh
name=$1 arch=$2 instruction=$3
shift 3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# parse FILE FLAG...: the bitcode as the plugin meets it
parse() {
  "$clang" "${cuda_flags[@]}" "${cutlass_flags[@]}" --cuda-gpu-arch="$arch" --cuda-device-only \
    -Xclang -disable-llvm-passes -emit-llvm -c "$corpus/cutlass/$1" "${@:2}"
}

# expect_verdict VERDICT INPUT OUTPUT
expect_verdict() {
  rm -rf "$work/report"
  with_plugin opt -load-pass-plugin "$plugin" -passes=warpfence -warpfence-layout=off \
    -warpfence-report="$work/report" -pass-remarks=warpfence -pass-remarks-missed=warpfence "$2" -o "$3" 2>&1 |
    cut -c 1-400
  grep -ho '"verdict": *"[a-z]*"' "$work"/report/*.json | tee /dev/stderr | grep -q "\"$1\""
}

parse "$name.cu" -o "$work/gemm.bc"
expect_verdict clean "$work/gemm.bc" "$work/checked.bc"
opt "$work/gemm.bc" -o "$work/unchecked.bc"
cmp "$work/checked.bc" "$work/unchecked.bc"
llvm-dis "$work/gemm.bc" -o - | grep -cF "$instruction"

for fault in "$@"; do
  switch=${fault%=*} intrinsic=${fault#*=}
  echo "with -D$switch"
  parse switches.cuh -w -DSWITCH_LINKAGE= "-D$switch" -o "$work/switches.bc"
  llvm-link "$work/gemm.bc" --override="$work/switches.bc" -o "$work/broken.bc"
  expect_verdict repaired "$work/broken.bc" "$work/repaired.bc"
  grep -caE "llvm\.nvvm\.$intrinsic" "$work/repaired.bc"
  if [[ -n ${CUBINS:-} ]]; then
    "$clang" --target=nvptx64-nvidia-cuda -march="$arch" --cuda-feature=+ptx88 -O3 -S -w "$work/repaired.bc" -o "$work/repaired.ptx"
    "$ptxas" -arch="$arch" "$work/repaired.ptx" -o "$name.$switch.cubin"
  fi
done
