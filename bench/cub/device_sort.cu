// CUB's device-wide radix sorts, merge sorts and merges.
#include <cub/device/device_merge.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>

void device_sort(void *work, size_t &bytes, int *ints, float *floats, int count) {
  cub::DeviceRadixSort::SortKeys(work, bytes, ints, ints, count);
  cub::DeviceRadixSort::SortPairsDescending(work, bytes, floats, floats, ints, ints, count);
  cub::DeviceSegmentedRadixSort::SortKeys(work, bytes, ints, ints, count, count, ints, ints + 1);
  cub::DeviceMergeSort::SortKeys(work, bytes, ints, count, cuda::std::less<>());
  cub::DeviceMergeSort::SortPairs(work, bytes, floats, ints, count, cuda::std::greater<>());
  cub::DeviceMerge::MergeKeys(work, bytes, ints, count, ints, count, ints);
}
