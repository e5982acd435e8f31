// Launches padded_kernel.cu with too little dynamic memory. Meant to run under memcheck, since a small
// shortfall hides in the allocation unit.
//   padded_launch chevrons|config|large|graph|threads
#include "harness.cuh"
#include "padded_kernel.cuh"

#include <string>
#include <thread>
#include <vector>

// Both leave more than 100 bytes of padding.
constexpr int SMALL = 1022, LARGE = 16382;

static bool is_right(const int *out, int count) {
  for (int t = 0; t < THREADS; ++t)
    if (out[t] != reversed_sum(count, t)) return false;
  return true;
}

static void launch_with_config(int *out, int count) {
  cudaLaunchConfig_t config{};
  config.gridDim = 1;
  config.blockDim = THREADS;
  config.dynamicSmemBytes = unpadded_bytes(count);
  CHECK(cudaLaunchKernelEx(&config, reverse_sums, out, count));
}

static void launch_in_graph(int *out, int count) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launch_with_chevrons(out, count, unpadded_bytes(count), stream);
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&executable, graph));
  CHECK(cudaGraphLaunch(executable, stream));
}

// Every thread needs a different amount above 48 KiB.
static void launch_from_threads(int *out, int count) {
  std::vector<std::thread> threads;
  for (int i = 0; i < 8; ++i)
    threads.emplace_back([=] { launch_with_config(out + i * THREADS, count + i * 1024); });
  for (std::thread &thread : threads) thread.join();
}

int main(int argc, char **argv) {
  require_hopper();
  const std::string way = argc > 1 ? argv[1] : "chevrons";
  const int count = way == "chevrons" || way == "config" ? SMALL : LARGE;
  int *out = allocate<int>(8 * THREADS);
  // Programs often opt in to exactly the amount that they have miscounted.
  if (way == "large")
    CHECK(cudaFuncSetAttribute(reverse_sums, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               unpadded_bytes(count)));
  if (way == "config")
    launch_with_config(out, count);
  else if (way == "graph")
    launch_in_graph(out, count);
  else if (way == "threads")
    launch_from_threads(out, count);
  else
    launch_with_chevrons(out, count, unpadded_bytes(count), nullptr);
  finish();
  expect(is_right(out, count), "the sums are right");
}
