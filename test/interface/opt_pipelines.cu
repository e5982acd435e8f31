// RUN: %ptx -O2 -emit-llvm -Xclang -disable-llvm-passes %s -o %t.ll
// RUN: %opt -passes='default<O3>' %t.ll -o %t.bc && llc %t.bc -o %t.ptx && ptxrun %t.ptx

// The optimised result is correct code, so it is left alone.
// RUN: %opt -passes=verify -S < %t.bc > %t.optimised.ll
// RUN: %opt -passes=warpfence -S < %t.bc | diff %t.optimised.ll -

// RUN: %opt -passes=verify -S %t.ll -o %t.before.ll
// RUN: %opt -passes='print<warpfence>' -S %t.ll -o %t.after.ll 2>&1 | FileCheck %s
// RUN: diff %t.before.ll %t.after.ll
// CHECK: kernel
// CHECK: slots
#include "Inputs/mirror.cuh"
