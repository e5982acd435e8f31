; A module for another GPU passes through untouched, race and all.
; RUN: %opt -passes=verify -S %s -o %t.ll
; RUN: %opt -passes=warpfence -pass-remarks=warpfence -pass-remarks-missed=warpfence -S %s 2>&1 | diff %t.ll -

target triple = "amdgcn-amd-amdhsa"

@slots = internal addrspace(3) global [65 x i32] undef

define amdgpu_kernel void @kernel(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @slots, i32 %t
  store i32 %t, ptr addrspace(3) %mine
  %next = getelementptr i32, ptr addrspace(3) %mine, i32 1
  %value = load i32, ptr addrspace(3) %next
  store i32 %value, ptr addrspace(1) %out
  ret void
}
