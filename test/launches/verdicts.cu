// What the launches in the file decide: whether there is a fault, and how wide its barrier is.
// RUN: %ptx -include %S/Inputs/runtime.cuh -O2 %plugin %s -o %t.ptx -Rpass=warpfence -mllvm -warpfence-layout=off \
// RUN:   -fno-caret-diagnostics 2> %t.log
// RUN: FileCheck %s --implicit-check-not=warpfence: < %t.log
// RUN: FileCheck %s --check-prefix=PTX < %t.ptx

// A guess of two warps would show a race here.
__global__ void one_warp(int *out) {
  __shared__ int slots[64];
  slots[threadIdx.x] = out[threadIdx.x];
  __syncwarp();
  out[threadIdx.x] = slots[threadIdx.x % 32 ^ 1];
}

// Several blocks would all store to out[0].
__global__ void one_block(int *out) { out[threadIdx.x] = blockIdx.x; }

// The argument is the block's size, so the halves stay apart.
static __global__ void halves(int *out, int size) {
  extern __shared__ int both[];
  both[threadIdx.x] = out[threadIdx.x];
  out[threadIdx.x] = both[threadIdx.x] + both[size + threadIdx.x % 2];
}

// Two ranks are never equal.
__global__ void scatter(const int *ranks, int *out) {
  __shared__ int sorted[128];
  sorted[ranks[threadIdx.x]] = out[threadIdx.x];
  sorted[ranks[threadIdx.x + 64]] = out[threadIdx.x + 64];
  __syncthreads();
  out[threadIdx.x] = sorted[threadIdx.x];
}

// The rows are an unknown pitch apart, and a sample's pitch may be less than what a row holds.
__global__ void pitched(const int *counts, int *out, int pitch) {
  extern __shared__ int both[];
  int *row = both + pitch * threadIdx.y;
  for (int i = threadIdx.x; i < *counts + 3; i += blockDim.x) {
    row[2 * i] = counts[i + 64 * threadIdx.y];
    row[2 * i + 1] = i;
  }
  __syncthreads();
  out[threadIdx.y * 8 + threadIdx.x] = row[threadIdx.x + 1];
}

// PTX-LABEL: .entry {{.*}}row_per_warp
// PTX-NOT: bar.sync
// PTX: bar.warp.sync
static __global__ void row_per_warp(int *out) {
  __shared__ int rows[4][32];
  rows[threadIdx.y][threadIdx.x] = out[threadIdx.x];
  // CHECK-DAG: verdicts.cu:[[@LINE+1]]:{{.*}} warpfence: {{.*}}inserted bar.warp.sync{{.*}}block of 32x4, from the launch
  out[64 + threadIdx.y * 32 + threadIdx.x] = rows[threadIdx.y][31 - threadIdx.x];
}

// Every row stores to the same words, which is no reason to think that there is one row.
__global__ void rows_collide(int *out) {
  __shared__ int tile[32];
  // CHECK-DAG: verdicts.cu:[[@LINE+1]]:{{.*}} warning: warpfence:
  tile[threadIdx.x] = threadIdx.y;
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = tile[31 - threadIdx.x];
}

__global__ void never_launched(int *out) {
  __shared__ int slots[64];
  slots[threadIdx.x] = out[threadIdx.x];
  __syncwarp();
  // CHECK-DAG: verdicts.cu:[[@LINE+1]]:{{.*}} warpfence: {{.*}}inserted bar.sync{{.*}}is a guess{{.*}}WARPFENCE_BLOCK
  out[threadIdx.x] = slots[threadIdx.x % 32 ^ 1];
}

void run(int *out) {
  one_warp<<<1, 32>>>(out);
  one_block<<<1, 128>>>(out);
  const int size = anything();
  halves<<<1, size, 8 * size>>>(out, size);
  scatter<<<1, 64>>>(out + 128, out);
  pitched<<<1, dim3(8, 4), 8192>>>(out + 128, out, anything());
  row_per_warp<<<1, dim3(32, 4)>>>(out);
  rows_collide<<<1, dim3(32, 4)>>>(out);
}
