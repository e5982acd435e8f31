// The options of one launch, from the command line or from a line of a batch file.
#ifndef EX_REQUEST_H
#define EX_REQUEST_H

#include "machine/launch.h"

enum { EX_MOST_REPEATS = 32 };

typedef struct ex_repeated {
  const char *values[EX_MOST_REPEATS];
  uint32_t count;
} ex_repeated;

typedef struct ex_request {
  const char *path, *kernel, *reference, *batch, *expected;
  ex_launch launch; // all but its kernel and arguments
  ex_repeated arguments, prints;
  uint64_t data_seed;
  bool varies_garbage;
  uint64_t integer; // for scalar parameters when no argument is given
} ex_request;

ex_request ex_default_request(void);
// Gives up on a word that it does not understand. The request keeps pointers into `word`.
void ex_read_option(ex_request *request, const char *word);
// The launch with its kernel found and its buffers filled.
ex_launch ex_prepare(const ex_request *request, const ex_program *program, ex_pool *pool);
// Carries out a --print.
void ex_print_buffer(const ex_launch *launch, const char *what);

#endif
