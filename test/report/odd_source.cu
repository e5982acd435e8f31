// Lines that lie in a device, past a file's end, or in bytes that are not UTF-8 still give valid reports.
// REQUIRES: schemas
// RUN: rm -rf %t && mkdir %t && cd %t && printf 'caf\351 \001 text\r\n' > latin1.txt
// RUN: %ptx %plugin -gline-tables-only -mllvm=-warpfence-report=out %s -o /dev/null
// RUN: %check_reports out | FileCheck %s
// CHECK:      1|caf� � text|
// CHECK:      /dev/zero (could not be read)
// CHECK:      1000000||
// CHECK-NEXT: ↑ later

KERNEL(64) {
  __shared__ int tile[64];
#line 1 "latin1.txt"
  tile[threadIdx.x] = in[threadIdx.x];
#line 1 "/dev/zero"
  out[threadIdx.x] = tile[63 - threadIdx.x];
#line 1000000 "latin1.txt"
  tile[threadIdx.x] = n;
#line 22 "odd_source.cu"
}
