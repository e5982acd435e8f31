target_sources(warpfence PRIVATE
  annotations.c arithmetic.c builder.c compute.c inline_ptx.c instruction.c lower.c lower_collective.c
  lower_matrix.c lower_memory.c object.c operations.c outcome.c program.c ptx_reader.c source.c
  special_registers.c specialise.c translate_effects.c translate_objects.c translate_values.c working_copy.c)
