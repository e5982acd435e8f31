// What a launch fixes is read through locals, axis by axis.
// RUN: %launches | FileCheck %s

PUBLIC(plain)
// CHECK-LABEL: some launches of plain
// CHECK-NEXT: line [[@LINE+1]]: grid ?,2,1 block 16,?,1 cluster 1,1,1 bytes 512 #1=4294967295;
void run_plain(int *out, int n) { plain<<<dim3(n, 2), dim3(16, n), 128 * sizeof(int)>>>(out, -1); }

PRIVATE(fields)
// CHECK-LABEL: all launches of fields
// CHECK-NEXT: grid 3,1,1 block 32,4,1 {{.*}} #1=128;
// CHECK-NEXT: grid 3,1,1 block 32,?,1 {{.*}} bytes 0;
// CHECK-NEXT: end
void run_fields(int *out) {
  dim3 block(8), grid = {3};
  block.x = 32;
  block.y = 4;
  fields<<<grid, block>>>(out, block.x * block.y);
  block.y = anything();
  fields<<<grid, block>>>(out, anything());
}

const dim3 TILE(8, 8);
PRIVATE(global_shape)
// CHECK-LABEL: all launches of global_shape
// CHECK-NEXT: block 8,8,1 {{.*}} #1=8;
void run_global_shape(int *out) { global_shape<<<1, TILE>>>(out, TILE.y); }

PRIVATE(related)
// CHECK-LABEL: all launches of related
// CHECK-NEXT: block 32,?,1 {{.*}} #1=block.y;
// CHECK-NEXT: block ?,1,1 {{.*}} #1=block.x;
// CHECK-NEXT: block ?,1,1 {{.*}} bytes 0;
void run_related(int *out, int n, dim3 shape) {
  related<<<1, dim3(32, shape.y)>>>(out, shape.y);
  related<<<1, n / 2>>>(out, n / 2);
  int threads = n++;
  related<<<1, threads>>>(out, n);
}

static __global__ void scalars(float scale, bool flag, char small, long wide, float *out) { *out = scale; }
// CHECK-LABEL: all launches of scalars
// CHECK-NEXT: #0=1065353216 #1=1 #2=255 #3=5;
void run_scalars(float *out) { scalars<<<1, 1>>>(1, 7, -1, 5, out); }
