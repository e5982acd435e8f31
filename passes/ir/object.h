// The memory that a kernel can reach, and the model's address space. Every address in a program is a 64-bit
// generic address. As on the hardware, the low half of a shared one is the 32-bit shared address, with the
// block's rank in its cluster from bit 24 up.
#ifndef WF_IR_OBJECT_H
#define WF_IR_OBJECT_H

#include "support/hardware.h"
#include "support/vec.h"

#include <llvm-c/Types.h>
#include <stdbool.h>

typedef enum wf_space {
  WF_SPACE_SHARED,
  WF_SPACE_GLOBAL,
  WF_SPACE_PRIVATE,   // a stack object
  WF_SPACE_ARGUMENTS, // an argument passed by value, or __constant__ memory
  WF_SPACE_TABLE,     // a constant with known contents
  WF_SPACE_TENSOR,
} wf_space;

typedef struct wf_object {
  uint32_t id;
  wf_space space;
  const char *name;
  LLVMValueRef value; // the user's global or kernel argument; may be null
  uint64_t size;      // zero if unknown
  uint64_t alignment;
  uint64_t element; // bytes per array element, for messages; zero for a scalar or a struct
  uint64_t base;    // the generic address
  bool dynamic;     // all `extern __shared__` arrays
  bool scratch;     // global, but checked like shared memory
  bool accepted;    // races on it are intended
  bool reserved;    // by the system. Accepted, but for races between warps.
} wf_object;

typedef WF_VEC(wf_object *) wf_objects;

enum {
  WF_OBJECT_SHIFT = 44, // an object outside shared memory has the addresses of one value of address >> this
  WF_RANK_SHIFT = 24,
  WF_TENSOR_ROWS = 8, // of 16 lanes each; one cell stands for one column of one row
};
// In a table of offsets by object id, which lays shared objects over each other.
#define WF_NOT_POOLED UINT64_MAX

#define WF_SHARED_WINDOW (1ULL << WF_OBJECT_SHIFT)
// Pointers that were in memory at the launch lie from here up, and lead to no known object.
#define WF_FOREIGN_POINTER (0x7FFFULL << 48)

static inline bool wf_is_shared_address(uint64_t address) { return address >> 32 == WF_SHARED_WINDOW >> 32; }

// A set of objects. With very many objects the later ones share bits, which only makes the set larger. Stack
// objects are numbered last, so in practice they share only with each other.
enum { WF_SET_WORDS = 4, WF_SET_BITS = 64 * WF_SET_WORDS };
typedef struct wf_object_set {
  uint64_t words[WF_SET_WORDS];
} wf_object_set;

static inline uint32_t wf_set_bit(uint32_t id) {
  return id < WF_SET_BITS ? id : WF_SET_BITS / 2 + id % (WF_SET_BITS / 2);
}

static inline void wf_set_add(wf_object_set *set, const wf_object *object) {
  set->words[wf_set_bit(object->id) / 64] |= 1ULL << object->id % 64;
}

static inline bool wf_set_has(const wf_object_set *set, const wf_object *object) {
  return set->words[wf_set_bit(object->id) / 64] >> object->id % 64 & 1;
}

// Returns whether `set` grew.
static inline bool wf_set_merge(wf_object_set *set, const wf_object_set *other) {
  uint64_t added = 0;
  for (unsigned i = 0; i < WF_SET_WORDS; ++i) {
    added |= other->words[i] & ~set->words[i];
    set->words[i] |= other->words[i];
  }
  return added != 0;
}

static inline bool wf_sets_meet(const wf_object_set *a, const wf_object_set *b) {
  for (unsigned i = 0; i < WF_SET_WORDS; ++i)
    if (a->words[i] & b->words[i]) return true;
  return false;
}

static inline bool wf_set_is_empty(const wf_object_set *set) { return !wf_sets_meet(set, set); }

// The first member whose id is `from` or higher, or null.
wf_object *wf_set_next(const wf_object_set *set, const wf_objects *objects, uint32_t from);

#define WF_EACH_OBJECT(object, set, objects)                                                                 \
  for (wf_object *object = wf_set_next(set, objects, 0); object;                                             \
       (object) = wf_set_next(set, objects, (object)->id + 1))

wf_object *wf_add_object(wf_arena *arena, wf_objects *objects, wf_space space, const char *name);
// Gives the shared objects their addresses, once all are known. They lie apart, so that an overrun misses.
void wf_place_shared_objects(const wf_objects *objects);
// The object that holds a generic address, or null.
wf_object *wf_object_at(const wf_objects *objects, uint64_t address);

#endif
