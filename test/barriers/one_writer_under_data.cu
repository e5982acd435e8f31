// Whichever lane the data leaves out, for some data it is the one that writes what the others read.
// RUN: %repairs race -DLANE=3 --arg=ones --arg=zeros --arg=zeros --arg=4
// RUN: %repairs race -DLANE=14 --arg=ones --arg=zeros --arg=zeros --arg=4
// RUN: %repairs race -DLANE=28 --arg=ones --arg=zeros --arg=zeros --arg=4

KERNEL(32) {
  __shared__ int slots[32];
  const int t = threadIdx.x;
  slots[t] = 0;
  __syncwarp();
  int value = 0;
  if (in[t] & 1) {
    slots[t] = t;
    NEEDED(__syncwarp();)
    value = slots[LANE];
  }
#ifdef REFERENCE
  else
    __syncwarp();
#endif
  out[t] = value;
}
