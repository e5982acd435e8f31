#!/bin/sh
# usage: exits.sh STATUS COMMAND...
# Succeeds if the command exits with that status.
expected=$1
shift
"$@"
status=$?
[ "$status" = "$expected" ] || { echo "the status is $status, not $expected" >&2; exit 1; }
