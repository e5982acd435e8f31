// Raised launches and opt-ins when the runtime's state changes where the plugin cannot see it.
//   runtime_state reset|pending|capture
#include "harness.cuh"

#include <string>

constexpr int THREADS = 32, SMALL = 1024, LARGE = 16384;

// Writes the bytes that it was given, once it has passed a word through the last of `count`.
__global__ void report_bytes(unsigned *out, int count) {
  extern __shared__ unsigned words[];
  unsigned bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  words[count - 1 - threadIdx.x] = bytes;
  __syncthreads();
  if (threadIdx.x == THREADS - 1) *out = words[count - 1];
}

// The plugin redirects only direct calls.
static cudaError_t (*volatile set_unseen)(const void *, cudaFuncAttribute, int) = cudaFuncSetAttribute;

// Leaves the plugin with a cached limit that is too high.
static void lower_limit_unseen(unsigned *out) {
  report_bytes<<<1, THREADS, 4 * SMALL>>>(out, SMALL);
  finish();
  CHECK(set_unseen(reinterpret_cast<const void *>(report_bytes), cudaFuncAttributeMaxDynamicSharedMemorySize,
                   4));
  *out = 0;
}

static void launch_across_resets() {
  for (const int asked : {4 * LARGE, 4 * LARGE, 4, 4 * LARGE}) {
    unsigned *out = allocate<unsigned>(1);
    for (int launch = 0; launch < 2; ++launch) report_bytes<<<1, THREADS, asked>>>(out, LARGE);
    finish();
    expect(*out == 4 * LARGE, "the launch has its memory");
    CHECK(cudaDeviceReset());
  }
}

static void launch_with_pending_error() {
  unsigned *out = allocate<unsigned>(1);
  lower_limit_unseen(out);
  expect(cudaSetDevice(1 << 20) == cudaErrorInvalidDevice, "the program has an error pending");
  report_bytes<<<1, THREADS, 4>>>(out, SMALL);
  expect(cudaGetLastError() == cudaErrorInvalidDevice, "the error is kept");
  finish();
  expect(*out == 4 * SMALL, "the launch was raised");
}

static void launch_in_capture() {
  unsigned *out = allocate<unsigned>(1);
  lower_limit_unseen(out);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  report_bytes<<<1, THREADS, 4, stream>>>(out, SMALL);
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&executable, graph));
  CHECK(cudaGraphLaunch(executable, stream));
  finish();
  expect(*out == 4 * SMALL, "the capture survives, and the launch was raised");
}

int main(int argc, char **argv) {
  require_hopper();
  const std::string way = argc > 1 ? argv[1] : "reset";
  if (way == "pending")
    launch_with_pending_error();
  else if (way == "capture")
    launch_in_capture();
  else
    launch_across_resets();
}
