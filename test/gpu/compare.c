// Runs each kernel of a reference cubin and its namesakes in other cubins, and compares outputs or times.
//   compare [-g GRID] [-x WIDTH [-y HEIGHT]] [-c CLUSTER] [-r ROUNDS] [-n LAUNCHES] [-t RATIO]
//           REFERENCE CANDIDATE [BASELINE...]
// Kernels take (const int *in, int *out, int *scratch, int rounds). The block defaults to their launch bound.
// With -t it also prints times, and fails if a candidate takes more than RATIO times its reference.
#define _POSIX_C_SOURCE 200809L
#include "cuda_check.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

enum { REFERENCE, CANDIDATE, MAX_BUILDS = 4 };
enum { MAX_KERNELS = 64, MAX_TILE = 2048, SAMPLES = 41 };

typedef struct bench {
  int grid, width, height, cluster, rounds, launches;
  double ratio_limit; // zero when nothing is timed
  int build_count;
  cudaLibrary_t builds[MAX_BUILDS];
  size_t bytes;
  void *in, *out, *scratch;
  int *expected, *actual;
} bench;

static bool parse_arguments(bench *b, int argc, char **argv) {
  for (int option; (option = getopt(argc, argv, "g:x:y:c:r:n:t:")) != -1;) {
    switch (option) {
    case 'g': b->grid = (int)strtol(optarg, NULL, 10); break;
    case 'x': b->width = (int)strtol(optarg, NULL, 10); break;
    case 'y': b->height = (int)strtol(optarg, NULL, 10); break;
    case 'c': b->cluster = (int)strtol(optarg, NULL, 10); break;
    case 'r': b->rounds = (int)strtol(optarg, NULL, 10); break;
    case 'n': b->launches = (int)strtol(optarg, NULL, 10); break;
    case 't': b->ratio_limit = strtod(optarg, NULL); break;
    default: return false;
    }
  }
  b->build_count = argc - optind;
  return b->build_count > CANDIDATE && b->build_count <= MAX_BUILDS && b->grid > 0 && b->cluster > 0 &&
         b->rounds > 0 && b->launches > 0;
}

static void allocate_buffers(bench *b) {
  b->bytes = (size_t)b->grid * b->rounds * MAX_TILE * sizeof(int);
  CHECK(cudaMalloc(&b->in, b->bytes));
  CHECK(cudaMalloc(&b->out, b->bytes));
  CHECK(cudaMalloc(&b->scratch, b->bytes));
  CHECK(cudaMallocHost((void **)&b->expected, b->bytes));
  CHECK(cudaMallocHost((void **)&b->actual, b->bytes));
  unsigned state = 1;
  for (size_t i = 0; i < b->bytes / sizeof(int); ++i) {
    state = state * 1664525U + 1013904223U;
    b->actual[i] = (int)((state >> 8) % 1000);
  }
  CHECK(cudaMemcpy(b->in, b->actual, b->bytes, cudaMemcpyHostToDevice));
}

static void launch(bench *b, cudaKernel_t kernel) {
  struct cudaFuncAttributes attributes;
  CHECK(cudaFuncGetAttributes(&attributes, kernel));
  cudaLaunchAttribute cluster = {.id = cudaLaunchAttributeClusterDimension,
                                 .val.clusterDim = {b->cluster, 1, 1}};
  const cudaLaunchConfig_t config = {
      .gridDim = {b->grid, 1, 1},
      .blockDim = {b->width ? b->width : attributes.maxThreadsPerBlock, b->height, 1},
      .attrs = &cluster,
      .numAttrs = b->cluster > 1 && attributes.requiredClusterWidth == 0};
  void *arguments[] = {&b->in, &b->out, &b->scratch, &b->rounds};
  CHECK(cudaLaunchKernelExC(&config, kernel, arguments));
}

static void run(bench *b, cudaKernel_t kernel, int *result) {
  CHECK(cudaMemset(b->out, 0, b->bytes));
  CHECK(cudaMemset(b->scratch, 0, b->bytes));
  launch(b, kernel);
  CHECK(cudaMemcpy(result, b->out, b->bytes, cudaMemcpyDeviceToHost));
}

static bool is_right(bench *b, const cudaKernel_t *versions) {
  run(b, versions[REFERENCE], b->expected);
  // Two kernels that do nothing would agree.
  memset(b->actual, 0, b->bytes);
  if (memcmp(b->expected, b->actual, b->bytes) == 0) return false;
  for (int build = CANDIDATE; build < b->build_count; ++build) {
    for (int i = 0; i < b->launches; ++i) {
      run(b, versions[build], b->actual);
      if (memcmp(b->expected, b->actual, b->bytes) != 0) return false;
    }
  }
  return true;
}

static int compare_floats(const void *a, const void *b) {
  return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// The versions take turns, so that a drifting clock affects them alike.
static void median_times(bench *b, const cudaKernel_t *versions, float *milliseconds) {
  float samples[MAX_BUILDS][SAMPLES];
  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  for (int sample = 0; sample < SAMPLES; ++sample) {
    for (int build = 0; build < b->build_count; ++build) {
      // The first launch keeps the GPU busy while the timed one is queued.
      launch(b, versions[build]);
      CHECK(cudaEventRecord(start, 0));
      launch(b, versions[build]);
      CHECK(cudaEventRecord(stop, 0));
      CHECK(cudaEventSynchronize(stop));
      CHECK(cudaEventElapsedTime(&samples[build][sample], start, stop));
    }
  }
  for (int build = 0; build < b->build_count; ++build) {
    qsort(samples[build], SAMPLES, sizeof(float), compare_floats);
    milliseconds[build] = samples[build][SAMPLES / 2];
  }
  CHECK(cudaEventDestroy(start));
  CHECK(cudaEventDestroy(stop));
}

static bool is_fast(bench *b, const cudaKernel_t *versions, double *log_sums) {
  float milliseconds[MAX_BUILDS] = {0};
  median_times(b, versions, milliseconds);
  printf("%8.1f us", milliseconds[REFERENCE] * 1000);
  for (int build = CANDIDATE; build < b->build_count; ++build) {
    const double ratio = milliseconds[build] / milliseconds[REFERENCE];
    log_sums[build] += log(ratio);
    printf("  x%.3f", ratio);
  }
  const bool fast = milliseconds[CANDIDATE] <= milliseconds[REFERENCE] * b->ratio_limit;
  fputs(fast ? "  " : "  SLOW  ", stdout);
  return fast;
}

static bool passes(bench *b, cudaKernel_t reference, double *log_sums) {
  const char *name = NULL;
  CHECK(cudaFuncGetName(&name, reference));
  cudaKernel_t versions[MAX_BUILDS] = {reference};
  for (int build = CANDIDATE; build < b->build_count; ++build)
    CHECK(cudaLibraryGetKernel(&versions[build], b->builds[build], name));
  const bool right = is_right(b, versions);
  fputs(right ? "right  " : "WRONG  ", stdout);
  const bool fast = b->ratio_limit == 0 || is_fast(b, versions, log_sums);
  puts(name);
  fflush(stdout);
  return right && fast;
}

int main(int argc, char **argv) {
  bench b = {.grid = 264, .height = 1, .cluster = 1, .rounds = 4, .launches = 20};
  if (!parse_arguments(&b, argc, argv)) {
    fputs("usage: compare [-g GRID] [-x WIDTH [-y HEIGHT]] [-c CLUSTER] [-r ROUNDS] [-n LAUNCHES] "
          "[-t RATIO] REFERENCE CANDIDATE [BASELINE...]\n",
          stderr);
    return EXIT_FAILURE;
  }
  require_hopper();
  for (int build = 0; build < b.build_count; ++build)
    CHECK(cudaLibraryLoadFromFile(&b.builds[build], argv[optind + build], NULL, NULL, 0, NULL, NULL, 0));
  allocate_buffers(&b);

  unsigned count = 0;
  cudaKernel_t kernels[MAX_KERNELS];
  CHECK(cudaLibraryGetKernelCount(&count, b.builds[REFERENCE]));
  if (count == 0 || count > MAX_KERNELS) {
    fprintf(stderr, "the reference has %u kernels, but 1 to %d are needed\n", count, MAX_KERNELS);
    return EXIT_FAILURE;
  }
  CHECK(cudaLibraryEnumerateKernels(kernels, count, b.builds[REFERENCE]));

  bool all_pass = true;
  double log_sums[MAX_BUILDS] = {0};
  for (unsigned i = 0; i < count; ++i) all_pass &= passes(&b, kernels[i], log_sums);
  for (int build = CANDIDATE; b.ratio_limit != 0 && build < b.build_count; ++build)
    printf("geometric mean x%.3f  %s\n", exp(log_sums[build] / count), argv[optind + build]);
  return all_pass ? EXIT_SUCCESS : EXIT_FAILURE;
}
