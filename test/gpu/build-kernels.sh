#!/usr/bin/env bash
# usage: build-kernels.sh SOURCE DROP_MACRO [--reference-may-change]      (in the folder that holds tools.sh)
# Builds NAME.reference.cubin from SOURCE, and with DROP_MACRO defined NAME.repaired.cubin.
# Fails if the plugin changes the reference's PTX, warns, or does not repair as SOURCE's CHECK lines say.
set -euo pipefail
# shellcheck source=test/gpu/tools.sh.in
source ./tools.sh
source=$1 drop=-D$2
name=$(basename "$source" .cu)

compile=("$clang" "${cuda_flags[@]}" --cuda-gpu-arch=sm_90a --cuda-device-only -S -Werror "$source")
repair=(with_plugin "${compile[@]}" -fpass-plugin="$plugin" -mllvm -warpfence-layout=off)

"${compile[@]}" -o "$name.reference.ptx"
if [[ ${3:-} != --reference-may-change ]]; then
  "${repair[@]}" -o "$name.untouched.ptx"
  cmp "$name.reference.ptx" "$name.untouched.ptx"
fi

"${repair[@]}" "$drop" -Rpass=warpfence -o "$name.repaired.ptx" 2>&1 | tee "$name.log"
grep -q 'remark: warpfence' "$name.log"
if grep -q '^// CHECK' "$source"; then "$filecheck" "$source" <"$name.repaired.ptx"; fi
builds=(reference repaired)

if grep -q EAGER "$source"; then
  "${compile[@]}" -DEAGER_SYNC -o "$name.eager.ptx"
  builds+=(eager)
fi
for build in "${builds[@]}"; do "$ptxas" -arch=sm_90a "$name.$build.ptx" -o "$name.$build.cubin"; done
