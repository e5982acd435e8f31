// What a mnemonic such as `ld.acquire.cta.shared.v2.u32` says.
#ifndef EX_PTX_FORM_H
#define EX_PTX_FORM_H

#include <stdbool.h>
#include <stdint.h>

struct ex_thread;
struct ex_warp;

typedef struct ex_opcode {
  const char *name;
  void (*run)(struct ex_thread *thread);
  // For a collective: runs once, when all of `lanes` have come.
  void (*meet)(struct ex_warp *warp, uint32_t lanes);
} ex_opcode;

typedef struct ex_type {
  char kind; // b, u, s, f or p
  uint8_t bits;
} ex_type;

typedef enum ex_space { EX_GENERIC, EX_GLOBAL, EX_SHARED, EX_SHARED_CLUSTER, EX_LOCAL, EX_TENSOR } ex_space;
typedef enum ex_scope { EX_SCOPE_BLOCK, EX_SCOPE_CLUSTER, EX_SCOPE_DEVICE, EX_SCOPE_COUNT } ex_scope;

// clang-format off
#define EX_MODIFIERS(X) \
  X(LO, "lo") X(HI, "hi") X(WIDE, "wide") X(CC, "cc") X(SAT, "sat") X(LEFT, "l") X(CLAMP, "clamp") \
  X(SHIFTAMT, "shiftamt") X(TO, "to") \
  X(RZ, "rz") X(RM, "rm") X(RP, "rp") X(RNI, "rni") X(RZI, "rzi") X(RMI, "rmi") X(RPI, "rpi") \
  X(AND, "and") X(OR, "or") X(XOR, "xor") X(ADD, "add") X(INC, "inc") X(DEC, "dec") X(MIN, "min") \
  X(MAX, "max") X(EXCH, "exch") X(CAS, "cas") X(POPC, "popc") \
  X(UP, "up") X(DOWN, "down") X(BFLY, "bfly") X(ALL, "all") X(ANY, "any") X(BALLOT, "ballot") \
  X(ALIGNED, "aligned") X(ARRIVE, "arrive") X(RED, "red") \
  X(VOLATILE, "volatile") X(RELAXED, "relaxed") X(ACQUIRE, "acquire") X(RELEASE, "release") \
  X(ACQ_REL, "acq_rel") X(NC, "nc") \
  X(PARITY, "parity") X(EXPECT_TX, "expect_tx") X(NOINC, "noinc") X(READ, "read") \
  X(ON_MBARRIER, "mbarrier::complete_tx::bytes") X(MULTICAST, "multicast::cluster") \
  X(CACHE_HINT, "L2::cache_hint") X(TRANS, "trans") X(PACK, "pack::16b") X(UNPACK, "unpack::16b") \
  X(PAIR, "cta_group::2")
// clang-format on

#define EX_MODIFIER_ENUMERATOR(name, text) EX_##name,
typedef enum ex_modifier { EX_MODIFIERS(EX_MODIFIER_ENUMERATOR) EX_MODIFIER_COUNT } ex_modifier;

// A comparison is the set of outcomes for which it holds.
enum { EX_LESS = 1, EX_EQUAL = 2, EX_GREATER = 4, EX_UNORDERED = 8 };

typedef struct ex_form {
  const char *text;
  const ex_opcode *opcode; // null when not modelled
  ex_type type, source_type;
  ex_space space, source_space;
  ex_scope scope;
  uint8_t comparison;
  uint32_t repeat;     // the N of .vN or .xN, else 1
  uint32_t rows, span; // the first two numbers of a shape: 16x64b, m64n8k16
  bool split;          // the shape 16x32bx2
  bool has[EX_MODIFIER_COUNT];
} ex_form;

// `word` is such as "u32", without its dot. The result has no bits if that is not a type.
ex_type ex_parse_type(const char *word);
ex_form ex_decode(const char *mnemonic);

// The opcode with the longest name that starts `mnemonic`, or null. Defined beside the opcodes.
const ex_opcode *ex_find_opcode(const char *mnemonic, bool floating);

#endif
