// A reader of the first release's JSON finds every member that it knows.
// REQUIRES: schemas
// RUN: rm -rf %t && %ptx %plugin -gline-tables-only -mllvm=-warpfence-report=%t %s -o /dev/null
// RUN: %check_reports %t %S/Inputs/version-1.json

KERNEL(64) {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
