// ptxrun: runs a PTX kernel on the CPU and reports its faults. docs/testing.md describes the options.
#include "request.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static char *read_file(const char *path, ex_pool *pool) {
  FILE *file = fopen(path, "rb");
  const long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  if (size < 0 || size > INT32_MAX || fseek(file, 0, SEEK_SET) != 0) ex_give_up("cannot read '%s'", path);
  char *text = ex_take(pool, (size_t)size + 1);
  if (fread(text, 1, (size_t)size, file) != (size_t)size) ex_give_up("cannot read '%s'", path);
  fclose(file);
  return text;
}

static uint64_t digest_of(const ex_launch *launch) {
  uint64_t digest = 0;
  for (uint32_t i = 0; i < launch->arguments.size; ++i)
    for (uint32_t j = 0; j < launch->arguments.items[i].count; ++j)
      digest = (digest ^ digest >> 32 ^ launch->arguments.items[i].words[j]) * 0x100000001B3ULL;
  return digest;
}

static bool buffers_agree(const ex_launch *launch, const ex_launch *reference) {
  if (launch->arguments.size != reference->arguments.size) ex_give_up("the reference takes other arguments");
  for (uint32_t i = 0; i < launch->arguments.size; ++i) {
    const ex_argument *mine = &launch->arguments.items[i], *theirs = &reference->arguments.items[i];
    for (uint32_t j = 0; j < mine->count && j < theirs->count; ++j) {
      if (mine->words[j] == theirs->words[j]) continue;
      printf("wrong: word %u of argument %u is %d, not %d\n", j, i, (int32_t)mine->words[j],
             (int32_t)theirs->words[j]);
      return false;
    }
  }
  return true;
}

static void compare(const ex_request *request, const ex_program *reference, const ex_launch *launch,
                    ex_result *result) {
  ex_pool pool = {0};
  const ex_launch expected = ex_prepare(request, reference, &pool);
  if (ex_run(reference, &expected).status != EX_CLEAN)
    ex_give_up("the reference %s is not clean", reference->path);
  result->found[EX_WRONG] = !buffers_agree(launch, &expected);
  if (result->found[EX_WRONG] && result->status == EX_CLEAN) result->status = EX_WRONG;
  ex_drain(&pool);
}

// A result that changes with the garbage was computed from it.
static void vary_garbage(const ex_request *request, const ex_program *program, const ex_launch *launch,
                         ex_result *result) {
  ex_pool pool = {0};
  ex_launch other = ex_prepare(request, program, &pool);
  other.other_garbage = true;
  if (ex_run(program, &other).status != EX_CLEAN || digest_of(&other) != digest_of(launch)) {
    puts("undefined: the result depends on memory that nothing wrote, or on a lane that a shuffle lacks");
    result->found[EX_UNDEFINED] = true;
    result->status = EX_UNDEFINED;
  }
  ex_drain(&pool);
}

// Zero if a fault of one of the comma-separated kinds was found.
static int check_expectation(const char *kinds, const ex_result *result) {
  for (const char *kind = kinds; *kind; kind += *kind == ',') {
    const size_t length = strcspn(kind, ",");
    for (int status = 0; status < EX_STATUS_COUNT; ++status) {
      const char *name = ex_status_name((ex_status)status);
      if (result->found[status] && strlen(name) == length && strncmp(name, kind, length) == 0)
        return EX_CLEAN;
    }
    kind += length;
  }
  printf("wrong: expected a fault of the kind %s\n", kinds);
  return EX_WRONG;
}

static int run_request(const ex_request *request, const ex_program *program, const ex_program *reference) {
  ex_pool pool = {0};
  const ex_launch launch = ex_prepare(request, program, &pool);
  printf("kernel: %s\n", launch.kernel->name);
  ex_result result = ex_run(program, &launch);
  if (request->varies_garbage && result.status == EX_CLEAN) vary_garbage(request, program, &launch, &result);
  if (reference->path) compare(request, reference, &launch, &result);
  for (uint32_t i = 0; i < request->prints.count; ++i) ex_print_buffer(&launch, request->prints.values[i]);
  const uint32_t *tallies = result.tallies;
  printf("executed: warp=%u named=%u block=%u cluster=%u fences=%u waits=%u\n", tallies[EX_WARP_BARRIERS],
         tallies[EX_NAMED_BARRIERS], tallies[EX_BLOCK_BARRIERS], tallies[EX_CLUSTER_BARRIERS],
         tallies[EX_FENCES], tallies[EX_WAITS]);
  printf("digest: %016" PRIx64 "\nresult: %s\n", digest_of(&launch), ex_status_name(result.status));
  ex_drain(&pool);
  return request->expected ? check_expectation(request->expected, &result) : (int)result.status;
}

// Each line adds its options to those of the command line. The status is that of the first line to fail.
static int run_batch(const ex_request *common, char *text, const ex_program *program,
                     const ex_program *reference) {
  int first_failure = EX_CLEAN;
  for (char *line = text, *end; line; line = end) {
    end = strchr(line, '\n');
    if (end) *end++ = 0;
    if (!*line) continue;
    ex_request request = *common;
    for (const char *word = strtok(line, " "); word; word = strtok(NULL, " ")) ex_read_option(&request, word);
    const int status = run_request(&request, program, reference);
    if (!first_failure) first_failure = status;
  }
  return first_failure;
}

int main(int count, char **words) {
  ex_request request = ex_default_request();
  for (int i = 1; i < count; ++i) ex_read_option(&request, words[i]);
  if (!request.path) ex_give_up("usage: ptxrun FILE.ptx [OPTION]...; see docs/testing.md");
  ex_pool texts = {0};
  ex_program program = ex_parse(request.path, read_file(request.path, &texts)), reference = {0};
  if (request.reference) reference = ex_parse(request.reference, read_file(request.reference, &texts));
  const int status = request.batch
                         ? run_batch(&request, read_file(request.batch, &texts), &program, &reference)
                         : run_request(&request, &program, &reference);
  ex_drain(&program.pool);
  ex_drain(&reference.pool);
  ex_drain(&texts);
  return status;
}
