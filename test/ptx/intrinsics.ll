; An intrinsic that is in no table is pure only if LLVM says so.
; RUN: %opt -passes=warpfence -pass-remarks-missed=warpfence -pass-remarks=warpfence -disable-output %s 2>&1 | \
; RUN:   FileCheck %s --implicit-check-not=warpfence:
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @harmless(ptr %out, float %x) {
  %root = call float @llvm.nvvm.sqrt.rn.f(float %x)
  %lanes = call i32 @llvm.nvvm.vote.ballot(i1 true)
  %other = call i32 @llvm.nvvm.shfl.down.i32(i32 %lanes, i32 1, i32 31)
  call void (...) @llvm.fake.use(ptr %out, float %root, i32 %other)
  ret void
}

; CHECK: warpfence: incomplete: the intrinsic 'llvm.set.rounding' is not understood
define ptx_kernel void @has_effect() {
  call void @llvm.set.rounding(i32 0)
  ret void
}

; CHECK: warpfence: incomplete: the intrinsic 'llvm.masked.scatter{{.*}}' is not understood
define ptx_kernel void @scatters(ptr %out) {
  %all = getelementptr i32, ptr %out, <2 x i64> <i64 0, i64 1>
  call void @llvm.masked.scatter(<2 x i32> zeroinitializer, <2 x ptr> align 4 %all, <2 x i1> splat (i1 true))
  ret void
}

; CHECK: warpfence: incomplete: a value with over a thousand members is not understood
define ptx_kernel void @huge(ptr %out) {
  store [2000 x i32] zeroinitializer, ptr %out
  ret void
}
