#!/usr/bin/env bash
# usage: racecheck.sh COMPUTE_SANITIZER PROGRAM ARGUMENT...
# Runs the program plainly first, since the sanitizer would turn "skipped, no GPU" into a failure.
set -euo pipefail
"${@:2}" >/dev/null
"$1" --tool racecheck --error-exitcode 1 "${@:2}" | tee /dev/stderr | grep -c 'RACECHECK SUMMARY: 0 hazards'
