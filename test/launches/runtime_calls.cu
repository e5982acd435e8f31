// The runtime's launch functions count as launches, and its queries as nothing.
// RUN: %launches | FileCheck %s

PRIVATE(by_call)
// CHECK-LABEL: all launches of by_call
// CHECK-NEXT: line [[@LINE+6]]: grid 2,1,1 block 64,1,1 cluster 1,1,1 bytes 16 #1=5;
// CHECK-NEXT: line [[@LINE+8]]: grid ?,1,1 block 32,1,1 cluster 1,1,1 bytes 0 #1=6;
// CHECK-NEXT: end
void run_by_call(int *out) {
  int n = 5, blocks = 1;
  void *arguments[] = {&out, &n};
  cudaLaunchKernel((void *)by_call, 2, 64, arguments, 16, nullptr);
  n = 6;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (void *)by_call, 32, 0);
  cudaLaunchCooperativeKernel((void *)&by_call, blocks, 32, arguments, 0, nullptr);
}

PRIVATE(configured)
// CHECK-LABEL: all launches of configured
// CHECK-NEXT: grid 8,1,1 block ?,1,1 cluster 1,1,1 bytes 0 #1=block.x;
void run_configured(int *out, int n) {
  cudaLaunchConfig_t config = {};
  config.gridDim = 8;
  config.blockDim = n;
  void *arguments[] = {&out, &n};
  cudaLaunchKernelExC(&config, (void *)configured, arguments);
  // CHECK-NEXT: grid 8,1,1 block 128,1,1 cluster 4,1,1 bytes 0;
  cudaLaunchAttribute attributes[2];
  attributes[0].id = 6;
  attributes[1].id = 4;
  attributes[1].val.clusterDim = {4, 1, 1};
  config.blockDim = 128;
  config.attrs = attributes;
  config.numAttrs = 2;
  cudaLaunchKernelExC(&config, (void *)configured, arguments);
  // CHECK-NEXT: grid 8,1,1 block 128,1,1 cluster ?,?,? bytes 0;
  config.numAttrs = anything();
  cudaLaunchKernelExC(&config, (void *)configured, arguments);
}
