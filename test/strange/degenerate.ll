; Kernels that are empty, never end, hold dead blocks, or address nothing in particular.
; RUN: %opt -passes=warpfence,verify -S %s | FileCheck %s
; CHECK-COUNT-6: define ptx_kernel

target triple = "nvptx64-nvidia-cuda"

@slots = internal addrspace(3) global [64 x i32] undef
@nothing = internal addrspace(3) global {} undef

define ptx_kernel void @empty() {
  ret void
}

define ptx_kernel void @endless() {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %mine = getelementptr i32, ptr addrspace(3) @slots, i32 %t
  br label %loop
loop:
  %first = load i32, ptr addrspace(3) @slots
  store i32 %first, ptr addrspace(3) %mine
  br label %loop
}

define ptx_kernel void @dead_cycle() {
entry:
  store i32 0, ptr addrspace(3) @slots
  ret void
dead:
  %own = getelementptr i32, ptr addrspace(3) %own, i32 1
  store i32 1, ptr addrspace(3) %own
  br label %dead
}

define ptx_kernel void @odd_addresses(i32 %address, ptr %out) {
  store i32 1, ptr addrspace(3) poison
  store {} zeroinitializer, ptr addrspace(3) @nothing
  %anywhere = inttoptr i32 %address to ptr addrspace(3)
  %wide = load i256, ptr addrspace(3) %anywhere
  store i256 %wide, ptr %out
  call void @llvm.memset.p3.i64(ptr addrspace(3) @slots, i8 0, i64 -1, i1 false)
  ret void
}

define ptx_kernel void @vector_of_pointers(<2 x i32> %indices) {
  %both = getelementptr i32, ptr addrspace(3) @slots, <2 x i32> %indices
  %one = extractelement <2 x ptr addrspace(3)> %both, i32 1
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %quotient = udiv i32 %t, 0
  store i32 %quotient, ptr addrspace(3) %one
  ret void
}

define ptx_kernel void @calls_itself() {
  store i32 0, ptr addrspace(3) @slots
  call void @calls_itself()
  ret void
}
