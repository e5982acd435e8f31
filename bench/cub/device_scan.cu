// CUB's device-wide scans, and the selections that share their look-back between blocks.
#include <cub/device/device_adjacent_difference.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

struct Below {
  int limit;
  __device__ bool operator()(int value) const { return value < limit; }
};

void device_scan(void *work, size_t &bytes, int *ints, float *floats, double *doubles, char *flags,
                 int count) {
  cub::DeviceScan::ExclusiveSum(work, bytes, ints, ints, count);
  cub::DeviceScan::InclusiveSum(work, bytes, doubles, doubles, count);
  cub::DeviceScan::InclusiveSumByKey(work, bytes, ints, floats, floats, count);
  cub::DeviceSelect::If(work, bytes, ints, ints, ints, count, Below{7});
  cub::DeviceSelect::Flagged(work, bytes, floats, flags, floats, ints, count);
  cub::DeviceSelect::Unique(work, bytes, ints, ints, ints, count);
  cub::DeviceSelect::UniqueByKey(work, bytes, ints, floats, ints, floats, ints, count);
  cub::DevicePartition::If(work, bytes, ints, ints, ints, count, Below{7});
  cub::DevicePartition::If(work, bytes, ints, ints, ints, ints, ints, count, Below{7}, Below{70});
  cub::DeviceAdjacentDifference::SubtractLeftCopy(work, bytes, ints, ints, count);
  cub::DeviceAdjacentDifference::SubtractRight(work, bytes, floats, count);
}
