#!/usr/bin/env bash
# usage: memcheck.sh COMPUTE_SANITIZER PROGRAM WAY
# Passes if memcheck finds an overrun in the build without the plugin, and nothing in PROGRAM.
set -euo pipefail
# The sanitizer would turn "skipped, no GPU" into a failure.
"./$2" "$3"
"$1" --tool memcheck --error-exitcode 1 "./$2" "$3"
if "$1" --tool memcheck --error-exitcode 1 ./padded_plain "$3" >"$2.$3.log" 2>&1; then
  echo "the build without the plugin passes too"
  exit 1
fi
grep -m1 'Invalid __shared__' "$2.$3.log"
