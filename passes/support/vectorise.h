// Marks a static function whose time goes into loops over threads. The compiler makes a second copy of it for
// processors with wider vectors, and both give the same results.
#ifndef WF_SUPPORT_VECTORISE_H
#define WF_SUPPORT_VECTORISE_H

#ifdef __x86_64__
#define WF_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define WF_VECTORISED
#endif

#endif
