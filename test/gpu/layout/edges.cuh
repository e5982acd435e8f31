// The two builds of edges.cu.
#ifndef WF_TEST_LAYOUT_EDGES_CUH
#define WF_TEST_LAYOUT_EDGES_CUH

constexpr int SIDE = 8192;

void edges_plain(const float *image, float *edges);
void edges_packed(const float *image, float *edges);

#endif
