// Runs in users' programs: raises launches that ask for less dynamic shared memory than their kernel needs.
//
// The plugin holds this file as bitcode and links what a host module uses into it. Each executable or shared
// library ends up with one copy of the external names, which carry a version for that reason.
#include "cuda_abi.h"

#include <warpfence/need.h>

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 256, CACHED_DEVICES = 32 };

// What a kernel is on one device. It is small enough to be read and written atomically.
typedef struct device_facts {
  uint64_t architecture : 16; // zero until known
  uint64_t static_bytes : 24, allowed_bytes : 24;
} device_facts;

typedef struct kernel kernel;
struct kernel {
  const void *stub;
  const char *name;
  const warpfence_need *const *needs; // one for each architecture, then null
  // Launchers call through this, so that a module that registers nothing links in little.
  size_t (*bytes_for)(kernel *self, const cuda_launch_config *config, void **arguments);
  kernel *next;
  bool reads_arguments;
  atomic_flag has_spoken, is_opting_in;
  _Atomic device_facts facts[CACHED_DEVICES];
};

// NOLINTNEXTLINE(misc-use-internal-linkage): all modules of a program must share it.
_Atomic(kernel *) warpfence_v1_kernels[BUCKETS];

static _Atomic(kernel *) *bucket_of(const void *stub) {
  return &warpfence_v1_kernels[((uintptr_t)stub >> 4) % BUCKETS];
}

static kernel *find_kernel(const void *stub) {
  kernel *found = atomic_load(bucket_of(stub));
  while (found && found->stub != stub) found = found->next;
  return found;
}

// Each thread has one pending error, which a failed call overwrites and which nothing can put back. So an
// error of this code's is cleared only if the program had none.
static bool has_pending_error(void) { return cudaPeekAtLastError() != CUDA_SUCCESS; }

static void clear_own_error(bool had_error) {
  if (!had_error) (void)cudaGetLastError();
}

static bool query_facts(kernel *self, int device, device_facts *facts) {
  cuda_function_attributes attributes;
  if (cudaFuncGetAttributes(&attributes, self->stub) != CUDA_SUCCESS) return false;
  *facts = (device_facts){.architecture = (unsigned)attributes.ptx_version,
                          .static_bytes = attributes.static_bytes,
                          .allowed_bytes = (unsigned)attributes.max_dynamic_bytes};
  if (device < CACHED_DEVICES) atomic_store(&self->facts[device], *facts);
  return true;
}

static void forget_facts(kernel *self) {
  for (int device = 0; device < CACHED_DEVICES; ++device)
    atomic_store(&self->facts[device], (device_facts){0});
}

static bool recall_facts(kernel *self, int device, device_facts *facts) {
  *facts = device < CACHED_DEVICES ? atomic_load(&self->facts[device]) : (device_facts){0};
  return facts->architecture || query_facts(self, device, facts);
}

// sm_90 and sm_90a share a number, so where two records match only the smaller need is certain.
static size_t need_of(const kernel *self, device_facts facts, const cuda_launch_config *config,
                      void **arguments) {
  const warpfence_launch launch = {{config->block.x, config->block.y, config->block.z},
                                   {config->grid.x, config->grid.y, config->grid.z},
                                   facts.static_bytes,
                                   arguments};
  size_t least = SIZE_MAX;
  for (const warpfence_need *const *need = self->needs; *need; ++need) {
    size_t bytes = (*need)->architecture == facts.architecture ? warpfence_need_bytes(*need, &launch) : least;
    if (bytes < least) least = bytes;
  }
  return least == SIZE_MAX ? 0 : least;
}

typedef struct opt_in_request {
  const void *stub;
  int device, bytes;
  bool granted;
} opt_in_request;

static bool set_limit(const opt_in_request *request) {
  return cudaFuncSetAttribute(request->stub, CUDA_FUNCTION_MAX_DYNAMIC_BYTES, request->bytes) == CUDA_SUCCESS;
}

static void *set_limit_on_new_thread(void *context) {
  opt_in_request *request = context;
  request->granted = cudaSetDevice(request->device) == CUDA_SUCCESS && set_limit(request);
  return NULL;
}

// cudaFuncSetAttribute overwrites its thread's pending error even when it succeeds.
static bool set_limit_and_keep_error(opt_in_request request) {
  if (!has_pending_error()) return set_limit(&request);
  pthread_t thread;
  if (pthread_create(&thread, NULL, set_limit_on_new_thread, &request)) return false;
  (void)pthread_join(thread, NULL);
  return request.granted;
}

// The lock keeps a thread that needs less from lowering what another has just been granted.
static bool opt_in(kernel *self, int device, size_t bytes) {
  while (atomic_flag_test_and_set(&self->is_opting_in)) (void)sched_yield();
  device_facts facts;
  bool allowed = query_facts(self, device, &facts);
  if (allowed && facts.allowed_bytes < bytes) {
    allowed = set_limit_and_keep_error((opt_in_request){self->stub, device, (int)bytes, false});
    forget_facts(self);
  }
  atomic_flag_clear(&self->is_opting_in);
  return allowed;
}

static bool device_has_room(int device, size_t static_bytes, size_t bytes) {
  int limit = 0;
  return cudaDeviceGetAttribute(&limit, CUDA_DEVICE_OPT_IN_BYTES, device) == CUDA_SUCCESS &&
         bytes <= (size_t)limit && static_bytes + bytes <= (size_t)limit;
}

static void say_once(kernel *self, size_t asked, size_t need, const char *action) {
  if (atomic_flag_test_and_set(&self->has_spoken)) return;
  const char *quiet = getenv("WARPFENCE_QUIET");
  if (quiet && *quiet && strcmp(quiet, "0") != 0) return;
  (void)fprintf(stderr,
                "warpfence: %s needs %zu bytes of dynamic shared memory and was launched with %zu; %s "
                "(WARPFENCE_QUIET=1 silences this)\n",
                self->name, need, asked, action);
}

// All blocks of a cooperative launch must be resident at once, and more memory may rule that out. In a
// captured graph the refusal could come too late to be taken back.
static bool is_cooperative(const cuda_launch_config *config) {
  for (unsigned i = 0; config->attributes && i < config->attribute_count; ++i)
    if (config->attributes[i].id == CUDA_LAUNCH_COOPERATIVE && config->attributes[i].value[0]) return true;
  return false;
}

// Asking the runtime for a kernel's limit takes half a microsecond, so it is asked only where that matters.
static bool can_trust_cache(device_facts cached, size_t asked, size_t bytes) {
  // Code that this cannot see may have lowered the limit. A refusal would then ruin a stream capture and
  // overwrite the program's pending error.
  if (bytes > asked) return false;
  // An opt-in need not outlive its context, and any code can reset the device.
  if (bytes && cached.static_bytes + bytes > CUDA_BYTES_WITHOUT_OPT_IN) return false;
  return bytes <= cached.allowed_bytes;
}

static size_t choose_bytes(kernel *self, const cuda_launch_config *config, void **arguments) {
  const size_t asked = config->dynamic_bytes;
  int device = 0;
  device_facts facts;
  if (self->reads_arguments && !arguments) return asked;
  if (cudaGetDevice(&device) != CUDA_SUCCESS || !recall_facts(self, device, &facts)) return asked;
  const size_t need = need_of(self, facts, config, arguments), bytes = need > asked ? need : asked;
  if (bytes > asked && is_cooperative(config)) {
    say_once(self, asked, need, "the launch is cooperative, so it is unchanged");
    return asked;
  }
  if (!can_trust_cache(facts, asked, bytes) && !query_facts(self, device, &facts)) return asked;
  if (bytes <= facts.allowed_bytes) {
    if (bytes > asked) say_once(self, asked, need, "raised the request");
    return bytes;
  }
  if (device_has_room(device, facts.static_bytes, bytes) && opt_in(self, device, bytes)) {
    say_once(self, asked, need, bytes > asked ? "raised the request and opted in" : "opted in");
    return bytes;
  }
  if (bytes > asked) say_once(self, asked, need, "the device has too little, so the launch is unchanged");
  return asked;
}

static size_t bytes_for(kernel *self, const cuda_launch_config *config, void **arguments) {
  const bool had_error = has_pending_error();
  const size_t bytes = choose_bytes(self, config, arguments);
  clear_own_error(had_error);
  return bytes;
}

static bool reads_arguments(const warpfence_need *const *needs) {
  for (; *needs; ++needs)
    for (uint32_t i = 0; i < (*needs)->step_count; ++i)
      if (warpfence_detail_steps(*needs)[i].operation == WARPFENCE_NEED_ARGUMENT) return true;
  return false;
}

// NOLINTBEGIN(misc-use-internal-linkage): the plugin emits the calls to these.

void warpfence_v1_register(const void *stub, const char *name, const warpfence_need *const *needs) {
  kernel *added = find_kernel(stub) ? NULL : calloc(1, sizeof *added);
  if (!added) return;
  added->stub = stub;
  added->name = name;
  added->needs = needs;
  added->bytes_for = bytes_for;
  added->reads_arguments = reads_arguments(needs);
  added->next = atomic_load(bucket_of(stub));
  while (!atomic_compare_exchange_weak(bucket_of(stub), &added->next, added)) {
  }
}

// Each of the rest stands in for `real`. If a raised launch is refused, as when its clusters no longer fit,
// it is made as the program asked.

int warpfence_v1_launch(const void *stub, cuda_dim3 grid, cuda_dim3 block, void **arguments, size_t asked,
                        void *stream, cuda_launcher *real) {
  kernel *found = find_kernel(stub);
  const cuda_launch_config config = {.grid = grid, .block = block, .dynamic_bytes = asked};
  const size_t bytes = found ? found->bytes_for(found, &config, arguments) : asked;
  if (bytes != asked) {
    const bool had_error = has_pending_error();
    if (real(stub, grid, block, arguments, bytes, stream) == CUDA_SUCCESS) return CUDA_SUCCESS;
    clear_own_error(had_error);
  }
  return real(stub, grid, block, arguments, asked, stream);
}

int warpfence_v1_launch_config(const cuda_launch_config *config, const void *stub, void **arguments,
                               cuda_config_launcher *real) {
  kernel *found = config ? find_kernel(stub) : NULL;
  if (!found) return real(config, stub, arguments);
  cuda_launch_config raised = *config;
  raised.dynamic_bytes = found->bytes_for(found, config, arguments);
  if (raised.dynamic_bytes != config->dynamic_bytes) {
    const bool had_error = has_pending_error();
    if (real(&raised, stub, arguments) == CUDA_SUCCESS) return CUDA_SUCCESS;
    clear_own_error(had_error);
  }
  return real(config, stub, arguments);
}

// Keeps the cached limit up to date, so that a launch is opted in again after the program lowers it.
int warpfence_v1_set_attribute(const void *stub, int attribute, int value, cuda_attribute_setter *real) {
  const int status = real(stub, attribute, value);
  kernel *found = find_kernel(stub);
  int device = 0;
  if (!found || attribute != CUDA_FUNCTION_MAX_DYNAMIC_BYTES || status != CUDA_SUCCESS) return status;
  if (cudaGetDevice(&device) != CUDA_SUCCESS || device >= CACHED_DEVICES) return status;
  device_facts facts = atomic_load(&found->facts[device]);
  facts.allowed_bytes = (unsigned)value;
  atomic_store(&found->facts[device], facts);
  return status;
}

// NOLINTEND(misc-use-internal-linkage)
