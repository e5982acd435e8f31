#!/usr/bin/env bash
# Runs every linter, and fails if any of them did. `./dev lint` installs them and configures build/ first.
# usage: scripts/lint.sh LLVM_BIN JOBS
set -uo pipefail
llvm_bin=$1 jobs=$2
failed=()

# The project's files that match the patterns, whether or not they are committed yet.
files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

# check NAME COMMAND...: runs the command on the files named on standard input.
check() {
  echo "lint: $1"
  xargs -0 --no-run-if-empty "${@:2}" || failed+=("$1")
}

check clang-format "$llvm_bin/clang-format" --dry-run --Werror < <(files '*.c' '*.cpp' '*.h')
check shellcheck shellcheck --external-sources < <(files dev .ci/run '*.sh')
check ruff ruff check --quiet < <(files '*.py')
check 'ruff format' ruff format --quiet --diff < <(files '*.py')
check mypy mypy < <(files '*.py' ':!test')
# The analyser takes the assertions for granted, so they are on whatever the build.
tidy=(-n 1 -P "$jobs" "$llvm_bin/clang-tidy" -p build --quiet)
check 'clang-tidy, C' "${tidy[@]}" --extra-arg=-UNDEBUG < <(files '*.c')
check 'clang-tidy, C++' "${tidy[@]}" < <(files '*.cpp')

if ((${#failed[@]})); then
  echo "lint: failed: ${failed[*]}" >&2
  exit 1
fi
