#include "import/ptx/special_registers.h"

#include "import/ptx/instruction.h"

enum { RESERVED_BYTES = 1024 };

typedef struct named_register {
  const char *pattern;
  wf_special special;
} named_register;

static const named_register VECTORS[] = {
    {"tid", WF_THREAD_X},       {"ntid", WF_BLOCK_SIZE_X},    {"ctaid", WF_BLOCK_X},
    {"nctaid", WF_GRID_SIZE_X}, {"cluster.ctaid", WF_RANK_X}, {"cluster.nctaid", WF_CLUSTER_SIZE_X},
};
static const named_register SCALARS[] = {
    {"cluster.ctarank", WF_RANK},
    {"cluster.nctarank", WF_CLUSTER_SIZE},
    {"laneid", WF_LANE},
    {"dynamic.smem.size", WF_SHARED_SIZE},
};

static wf_op *lane_mask(wf_builder *builder, const char *name) {
  wf_op *own = wf_build_binary(builder, WF_OP_SHL, wf_build_constant(builder, 32, 1),
                               wf_build_special(builder, WF_LANE));
  if (strstr(name, ".eq.")) return own;
  wf_op *mask = wf_build_immediate(builder, WF_OP_SUB, own, 1);
  if (strstr(name, ".le.") || strstr(name, ".gt.")) mask = wf_build_binary(builder, WF_OP_OR, mask, own);
  return strstr(name, ".g") ? wf_build_immediate(builder, WF_OP_XOR, mask, UINT32_MAX) : mask;
}

// Cooperative groups keeps the flags of its multi-warp tiles here, and a slot for each warp. It counts on
// shuffles and votes to order the lanes of a warp there.
static wf_op *reserved_memory(wf_builder *builder) {
  if (!builder->reserved) {
    wf_program *program = builder->program;
    builder->reserved = wf_add_object(program->arena, &program->objects, WF_SPACE_SHARED, "reserved memory");
    builder->reserved->size = RESERVED_BYTES;
    builder->reserved->accepted = builder->reserved->reserved = true;
  }
  return wf_build_resize(builder, wf_build_object(builder, builder->reserved), 32, false);
}

static wf_op *component(wf_builder *builder, const char *name, unsigned axis) {
  for (unsigned i = 0; i < WF_COUNT_OF(VECTORS); ++i)
    if (wf_name_matches(name, VECTORS[i].pattern))
      return wf_build_special(builder, VECTORS[i].special + axis);
  bool index = wf_name_matches(name, "clusterid");
  if (!index && !wf_name_matches(name, "nclusterid")) return NULL;
  wf_op *blocks = wf_build_special(builder, (index ? WF_BLOCK_X : WF_GRID_SIZE_X) + axis);
  return wf_build_binary(builder, WF_OP_UDIV, blocks, wf_build_special(builder, WF_CLUSTER_SIZE_X + axis));
}

// %warpid is the warp's slot in its SM. That is its number in the block only while the block is alone there.
static wf_op *warp_slot(wf_builder *builder) {
  wf_op *usual = wf_build_special(builder, WF_WARP), *slot = wf_build(builder, WF_OP_ARBITRARY, 32);
  slot->args[0] = usual;
  return slot;
}

static wf_op *function_of(wf_builder *builder, wf_special special) {
  wf_op *value = wf_build_special(builder, special);
  return wf_build_opaque(builder, 32, &value, 1);
}

static bool is_same_in_grid(const char *name) {
  static const char *const NAMES[] = {"nsmid",
                                      "nwarpid",
                                      "gridid",
                                      "is.explicit.cluster",
                                      "current.graph.exec",
                                      "reserved.smem.offset.end",
                                      "reserved.smem.offset.cap"};
  for (unsigned i = 0; i < WF_COUNT_OF(NAMES); ++i)
    if (wf_name_matches(name, NAMES[i])) return true;
  return strstr(name, ".envreg") == name;
}

wf_op *wf_lower_special_register(wf_builder *builder, const char *name) {
  static const char *const AXES[] = {".x.", ".y.", ".z."};
  for (unsigned axis = 0; axis < 3; ++axis)
    if (strstr(name, AXES[axis])) return component(builder, name, axis);
  for (unsigned i = 0; i < WF_COUNT_OF(SCALARS); ++i)
    if (wf_name_matches(name, SCALARS[i].pattern)) return wf_build_special(builder, SCALARS[i].special);
  if (wf_name_matches(name, "lanemask")) return lane_mask(builder, name);
  if (wf_name_matches(name, "warpsize") || wf_name_matches(name, "WARP.SZ"))
    return wf_build_constant(builder, 32, WF_WARP_SIZE);
  if (wf_name_matches(name, "warpid")) return warp_slot(builder);
  if (wf_name_matches(name, "smid")) return function_of(builder, WF_BLOCK_X);
  if (wf_name_matches(name, "total.smem.size") || wf_name_matches(name, "aggr.smem.size"))
    return function_of(builder, WF_SHARED_SIZE);
  if (is_same_in_grid(name)) return wf_build_opaque(builder, 64, NULL, 0);
  return wf_name_matches(name, "reserved.smem.offset") ? reserved_memory(builder) : NULL;
}
