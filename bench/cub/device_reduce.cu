// CUB's device-wide reductions and histograms. Calling an algorithm instantiates its kernels.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_segmented_reduce.cuh>

void device_reduce(void *work, size_t &bytes, int *ints, float *floats, double *doubles, int count) {
  cub::DeviceReduce::Sum(work, bytes, ints, ints, count);
  cub::DeviceReduce::Max(work, bytes, doubles, doubles, count);
  cub::DeviceReduce::ArgMin(work, bytes, floats, floats, ints, count);
  cub::DeviceReduce::ReduceByKey(work, bytes, ints, ints, floats, floats, ints, cuda::std::plus<>(), count);
  cub::DeviceSegmentedReduce::Sum(work, bytes, floats, floats, count, ints, ints + 1);
  cub::DeviceRunLengthEncode::Encode(work, bytes, ints, ints, ints, ints, count);
  cub::DeviceRunLengthEncode::NonTrivialRuns(work, bytes, ints, ints, ints, ints, count);
  cub::DeviceHistogram::HistogramEven(work, bytes, floats, ints, 257, 0.0F, 1.0F, count);
  cub::DeviceHistogram::HistogramRange(work, bytes, floats, ints, 17, floats, count);
}
