#!/usr/bin/env bash
# usage: build.sh packing|dynamic CUDA_LIBDIR
# Builds one group of programs into the current folder.
set -euo pipefail
# shellcheck source=/dev/null
source ../tools.sh
here=$(dirname "$0")
libraries=("-L$2" -lcudart_static -ldl -lrt -pthread)

# shellcheck disable=SC2154 # tools.sh sets these
plain() { "$clang" "${cuda_flags[@]}" --cuda-gpu-arch=sm_90 "$@"; }
# shellcheck disable=SC2154
fenced() { with_plugin plain "-fpass-plugin=$plugin" "$@"; }

# usage: program plain|fenced NAME ARGUMENT...
program() { "$1" "${@:3}" "${libraries[@]}" -o "$2"; }

if [[ $1 == packing ]]; then
  if plain -fno-crash-diagnostics -c "$here/over_limit.cu" -o /dev/null 2>/dev/null; then
    echo "over_limit.cu fits without the plugin"
    exit 1
  fi
  program fenced over_limit "$here/over_limit.cu"
  program fenced serial_loop -mllvm -warpfence-layout=always "$here/serial_loop.cu"
  program fenced cub_storage -mllvm -warpfence-layout=always "$here/cub_storage.cu"
  plain -DEDGES=edges_plain -c "$here/edges.cu" -o edges_plain.o
  fenced -DEDGES=edges_packed -c "$here/edges.cu" -o edges_packed.o
  plain -c "$here/occupancy.cu" -o occupancy.o
  program plain occupancy -x none occupancy.o edges_plain.o edges_packed.o
else
  sources=("$here/padded_kernel.cu" "$here/padded_launch.cu")
  program plain padded_plain "${sources[@]}"
  program fenced padded "${sources[@]}"
  program fenced padded_two_architectures --cuda-gpu-arch=sm_80 "${sources[@]}"
  fenced -fgpu-rdc -c "${sources[@]}"
  "$clang" -fgpu-rdc --offload-link "${cuda_flags[@]}" --cuda-gpu-arch=sm_90 -x none padded_kernel.o padded_launch.o \
    "${libraries[@]}" -o padded_rdc
  program fenced runtime_state "$here/runtime_state.cu"
  program fenced launch_cost "$here/padded_kernel.cu" "$here/launch_cost.cu"
fi
