add_executable(ptxrun
  main.c pool.c request.c status.c
  ptx/form.c ptx/lexer.c ptx/lookahead.c ptx/names.c ptx/parser.c
  machine/clock.c machine/faults.c machine/launch.c machine/memory.c machine/order.c machine/races.c
  machine/schedule.c machine/threads.c machine/values.c
  ops/barrier.c ops/bits.c ops/control.c ops/copy.c ops/float.c ops/integer.c ops/matrix.c ops/mbarrier.c
  ops/memory.c ops/ops.c ops/tmem.c ops/warp.c)
set_target_properties(ptxrun PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_include_directories(ptxrun PRIVATE .)
target_compile_options(ptxrun PRIVATE -frounding-math -ffp-contract=off)
target_link_libraries(ptxrun PRIVATE warpfence_options m)
