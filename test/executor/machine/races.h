// The race detector. Every access to memory that threads share goes through here.
#ifndef EX_MACHINE_RACES_H
#define EX_MACHINE_RACES_H

#include "machine/memory.h"

// Of `how`, the caller fills in only the task and the flags.
void ex_load(ex_thread *thread, ex_span span, ex_access how, void *data);
void ex_store(ex_thread *thread, ex_span span, ex_access how, const void *data);
// An operation on an mbarrier, which a later store to its bytes must follow.
void ex_note_signal(ex_thread *thread, ex_span span, ex_task *task);
// The thread is the last of its block to exit.
void ex_check_block_exit(ex_thread *thread);

#endif
