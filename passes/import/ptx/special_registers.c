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
    {"warpid", WF_WARP},
};

static wf_op *lane_mask(wf_builder *builder, const char *name) {
  wf_op *own = wf_build_binary(builder, WF_OP_SHL, wf_build_constant(builder, 32, 1),
                               wf_build_special(builder, WF_LANE));
  if (strstr(name, ".eq.")) return own;
  wf_op *mask = wf_build_immediate(builder, WF_OP_SUB, own, 1);
  if (strstr(name, ".le.") || strstr(name, ".gt.")) mask = wf_build_binary(builder, WF_OP_OR, mask, own);
  return strstr(name, ".g") ? wf_build_immediate(builder, WF_OP_XOR, mask, UINT32_MAX) : mask;
}

// Cooperative groups keeps the flags of its multi-warp tiles here.
static wf_op *reserved_memory(wf_builder *builder) {
  if (!builder->reserved) {
    wf_program *program = builder->program;
    builder->reserved = wf_add_object(program->arena, &program->objects, WF_SPACE_SHARED, "reserved memory");
    builder->reserved->size = RESERVED_BYTES;
    builder->reserved->accepted = true;
  }
  return wf_build_resize(builder, wf_build_object(builder, builder->reserved), 32, false);
}

wf_op *wf_lower_special_register(wf_builder *builder, const char *name) {
  unsigned axis = strstr(name, ".z.") ? 2 : strstr(name, ".y.") ? 1 : 0;
  for (unsigned i = 0; i < WF_COUNT_OF(VECTORS); ++i)
    if (wf_name_matches(name, VECTORS[i].pattern))
      return wf_build_special(builder, VECTORS[i].special + axis);
  for (unsigned i = 0; i < WF_COUNT_OF(SCALARS); ++i)
    if (wf_name_matches(name, SCALARS[i].pattern)) return wf_build_special(builder, SCALARS[i].special);
  bool index = wf_name_matches(name, "clusterid");
  if (index || wf_name_matches(name, "nclusterid"))
    return wf_build_binary(builder, WF_OP_UDIV,
                           wf_build_special(builder, (index ? WF_BLOCK_X : WF_GRID_SIZE_X) + axis),
                           wf_build_special(builder, WF_CLUSTER_SIZE_X + axis));
  if (wf_name_matches(name, "lanemask")) return lane_mask(builder, name);
  if (wf_name_matches(name, "reserved.smem.offset")) return reserved_memory(builder);
  if (wf_name_matches(name, "warpsize") || wf_name_matches(name, "WARP.SZ"))
    return wf_build_constant(builder, 32, WF_WARP_SIZE);
  if (strstr(name, ".smem.size.")) return wf_build_special(builder, WF_SHARED_SIZE);
  // These are the same in all threads of a block, and their values do not matter.
  if (strstr(name, ".envreg") || strstr(name, "smid.") || strstr(name, ".gridid."))
    return wf_build_opaque(builder, 32, NULL, 0);
  return NULL;
}
