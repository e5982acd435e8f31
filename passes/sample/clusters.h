// The cluster shapes that are tried for a kernel that states none.
#ifndef WF_SAMPLE_CLUSTERS_H
#define WF_SAMPLE_CLUSTERS_H

#include "analysis/slice.h"

// The axis along which the kernel tells the blocks of a cluster apart.
unsigned wf_cluster_axis(const wf_slice *slice);
// Whether the kernel reaches into its peers and has nothing but blockIdx to tell it which of them it is. Its
// grid is then one cluster long, along that axis.
bool wf_uses_index_as_rank(const wf_slice *slice);
// The first shape from number `*index` on that suits the kernel and has more blocks than `rank`. Returns
// false if there is none.
bool wf_find_cluster(const wf_slice *slice, unsigned *index, uint32_t rank, unsigned shape[3]);

#endif
