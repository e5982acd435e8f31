// Times edges.cu without the plugin against its build with the default layout policy.
#include "edges.cuh"
#include "harness.cuh"

int main() {
  require_hopper();
  const size_t count = size_t{SIDE} * SIDE;
  float *image = allocate<float>(count), *plain = allocate<float>(count), *packed = allocate<float>(count);
  for (size_t i = 0; i < count; ++i) image[i] = static_cast<float>(i * i * 2654435761u >> 20 & 255);
  const float speedup = time_ratio([=] { edges_plain(image, plain); }, [=] { edges_packed(image, packed); });
  expect(std::equal(plain, plain + count, packed), "both builds find the same edges");
  expect(speedup >= 1.2f, "the packed build is at least 1.2 times as fast");
}
