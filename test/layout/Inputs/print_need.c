// Does what a user of the driver API would, with the record's bytes on the standard input.
//   print_need BLOCK_X BLOCK_Y N < RECORD
// The kernel takes three pointers and N.
#include <warpfence/need.h>

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  static uint64_t record[1024];
  const size_t size = fread(record, 1, sizeof record, stdin);
  const warpfence_need *need = (const warpfence_need *)record;
  if (argc != 4 || !warpfence_need_is_valid(need, size)) return 1;
  int n = (int)strtol(argv[3], NULL, 10);
  void *arguments[] = {NULL, NULL, NULL, &n};
  const warpfence_launch launch = {
      {(uint32_t)strtoul(argv[1], NULL, 10), (uint32_t)strtoul(argv[2], NULL, 10), 1},
      {1, 1, 1},
      0,
      arguments};
  printf("%zu\n", warpfence_need_bytes(need, &launch));
  return 0;
}
