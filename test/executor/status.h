// How a run ends. Each value is also the exit status.
#ifndef EX_STATUS_H
#define EX_STATUS_H

typedef enum ex_status {
  EX_CLEAN,
  EX_WRONG,       // no fault, but not the expected result
  EX_UNSUPPORTED, // bad usage, unreadable PTX, or an instruction that is not modelled
  EX_RACE,
  EX_DEADLOCK,
  EX_BARRIER,
  EX_BOUNDS,
  EX_ASYNC,
  EX_PROXY,
  EX_MBARRIER,
  EX_DSMEM,
  EX_TMEM,
  EX_TRAP,
  EX_UNDEFINED,
  EX_STATUS_COUNT,
} ex_status;

const char *ex_status_name(ex_status status);
// Prints the message and exits with EX_UNSUPPORTED.
_Noreturn void ex_give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
