// Reports faults, each pair of instructions once, as "KIND: thread T of block B at PLACE: what".
#ifndef EX_MACHINE_FAULTS_H
#define EX_MACHINE_FAULTS_H

#include "machine/state.h"

// The run goes on. `earlier` is the other side of a conflict, or null.
void ex_fault(ex_thread *thread, ex_status status, const ex_access *earlier, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
// The run ends.
_Noreturn void ex_stop(ex_thread *thread, ex_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
