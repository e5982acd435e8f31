// Runs the corpus's Hopper GEMM from cubins, and checks every element against a product made on the CPU.
//   cutlass_gemm CUBIN...
// This is host code only. -DGEMM= names the configuration in the corpus that the cubins were built from.
#include "cuda_check.h"
#include "gemm.cuh"

#include <vector>

// CUTLASS's only direct call of the driver. Linking libcuda for it would stop the test from starting, and so
// from showing as skipped, on a machine with no driver.
CUresult cuDriverGetVersion(int *version) {
  CHECK(cudaDriverGetVersion(version));
  return CUDA_SUCCESS;
}

namespace {

using Kernel = corpus::GEMM::Kernel;
using Matrix = std::vector<corpus::Half>;

constexpr int rows = 1024, columns = 1024, depth = 128, launches = 50;

// Small integers keep every sum exact in half precision.
Matrix random_matrix(int size, unsigned state) {
  Matrix matrix(size);
  for (corpus::Half &element : matrix) {
    state = (state * 1664525U) + 1013904223U;
    element = corpus::Half(static_cast<int>((state >> 16) % 5) - 2);
  }
  return matrix;
}

Matrix product_plus(const Matrix &a, const Matrix &b, Matrix c) {
  const std::vector<float> left(a.begin(), a.end()), right(b.begin(), b.end());
  for (int i = 0; i < rows * columns; ++i) {
    float sum = c[i];
    for (int k = 0; k < depth; ++k) sum += left[(i / columns * depth) + k] * right[(i % columns * depth) + k];
    c[i] = corpus::Half(sum);
  }
  return c;
}

corpus::Half *upload(const Matrix &matrix) {
  corpus::Half *copy = nullptr;
  CHECK(cudaMalloc(&copy, matrix.size() * sizeof(corpus::Half)));
  CHECK(cudaMemcpy(copy, matrix.data(), matrix.size() * sizeof(corpus::Half), cudaMemcpyHostToDevice));
  return copy;
}

void launch(cudaKernel_t kernel, Kernel::Params params) {
  const unsigned blocks = cute::size(Kernel::ClusterShape{});
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {blocks, 1, 1};
  const cudaLaunchConfig_t config{Kernel::get_grid_shape(params),
                                  Kernel::get_block_shape(),
                                  Kernel::SharedStorageSize,
                                  nullptr,
                                  &cluster,
                                  1};
  void *arguments[] = {&params};
  CHECK(cudaLaunchKernelExC(&config, kernel, arguments));
}

bool is_right(const char *cubin, const Kernel::Params &params, corpus::Half *d, const Matrix &expected) {
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  CHECK(cudaLibraryLoadFromFile(&library, cubin, nullptr, nullptr, 0, nullptr, nullptr, 0));
  CHECK(cudaLibraryEnumerateKernels(&kernel, 1, library));
  CHECK(cudaKernelSetAttributeForDevice(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        Kernel::SharedStorageSize, 0));
  Matrix actual(expected.size());
  const size_t bytes = actual.size() * sizeof(corpus::Half);
  for (int i = 0; i < launches; ++i) {
    CHECK(cudaMemset(d, 0, bytes));
    launch(kernel, params);
    CHECK(cudaMemcpy(actual.data(), d, bytes, cudaMemcpyDeviceToHost));
    if (actual != expected) return false;
  }
  return true;
}

} // namespace

int main(int argc, char **argv) {
  require_hopper();
  const Matrix a = random_matrix(rows * depth, 1);
  const Matrix b = random_matrix(columns * depth, 2);
  const Matrix c = random_matrix(rows * columns, 3);
  const Matrix expected = product_plus(a, b, c);
  corpus::Half *d = upload(c);

  const Kernel::StrideA operand_stride{depth, {}, 0};
  const Kernel::StrideC result_stride{columns, {}, 0};
  const Kernel::Arguments arguments{cutlass::gemm::GemmUniversalMode::kGemm,
                                    {rows, columns, depth, 1},
                                    {upload(a), operand_stride, upload(b), operand_stride},
                                    {{1.0F, 1.0F}, upload(c), result_stride, d, result_stride}};
  const Kernel::Params params = Kernel::to_underlying_arguments(arguments, nullptr);

  bool all_right = argc > 1;
  for (int i = 1; i < argc; ++i) {
    const bool right = is_right(argv[i], params, d, expected);
    printf("%s  %s\n", right ? "right" : "WRONG", argv[i]);
    all_right &= right;
  }
  return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
