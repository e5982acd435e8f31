// Reads the PTX that clang writes, inline assembly and debug directives included.
#include "ptx/lexer.h"
#include "ptx/names.h"
#include "ptx/program.h"

#include <stdio.h>
#include <string.h>

typedef struct parser {
  ex_program *program;
  ex_pool *pool;
  ex_lexer in;
  ex_names names;
  ex_function *function;
  uint32_t scope, source_file, source_line;
} parser;

static const char *read_name(parser *p) { return ex_intern(&p->names, ex_next(&p->in)); }

static ex_operand read_operand(parser *p);

static ex_operands read_operands(parser *p, const char *closer) {
  ex_operands list = {0};
  if (ex_accept(&p->in, closer)) return list;
  do {
    const ex_operand operand = read_operand(p);
    EX_APPEND(p->pool, list, operand);
  } while (ex_accept(&p->in, ","));
  ex_expect(&p->in, closer);
  return list;
}

static ex_operand group_of(ex_operands list) {
  return (ex_operand){.kind = EX_GROUP, .size = list.size, .members = list.items};
}

// A name or a number, plus and minus numbers.
static ex_operand read_sum(parser *p) {
  ex_operand sum = {.negated = ex_accept(&p->in, "!")};
  do {
    const bool minus = ex_accept(&p->in, "-");
    uint64_t number;
    if (ex_accept_number(&p->in, &number)) {
      sum.offset += minus ? -number : number;
      continue;
    }
    sum.kind = EX_UNRESOLVED;
    sum.name = read_name(p);
    // Global addresses are generic already.
    if (strcmp(sum.name, "generic") == 0 && ex_accept(&p->in, "(")) {
      sum.name = read_name(p);
      ex_expect(&p->in, ")");
    }
  } while (ex_accept(&p->in, "+") || ex_sees(&p->in, "-"));
  return sum;
}

static ex_operand read_operand(parser *p) {
  if (ex_accept(&p->in, "{")) return group_of(read_operands(p, "}"));
  if (ex_accept(&p->in, "(")) return group_of(read_operands(p, ")"));
  if (ex_accept(&p->in, "[")) {
    const ex_operands inside = read_operands(p, "]");
    return inside.size == 1 ? inside.items[0] : group_of(inside);
  }
  const ex_operand first = read_sum(p);
  if (!ex_accept(&p->in, "|")) return first;
  ex_operand *pair = EX_TAKE(p->pool, ex_operand, 2);
  pair[0] = first;
  pair[1] = read_sum(p);
  return group_of((ex_operands){pair, 2, 2});
}

// Everything between a declaration's state space and its name.
static ex_variable read_attributes(parser *p, ex_type *type) {
  ex_variable variable = {0};
  bool is_pointer = false;
  while (*p->in.token.text == '.') {
    const char *word = read_name(p) + 1;
    if (strcmp(word, "ptr") == 0) is_pointer = true;
    if (ex_parse_type(word).bits) *type = ex_parse_type(word);
    if (strcmp(word, "align") != 0) continue;
    const uint32_t alignment = ex_expect_count(&p->in);
    if (!is_pointer) variable.alignment = alignment;
  }
  variable.size = variable.element_size = (type->bits + 7U) / 8;
  if (!variable.alignment) variable.alignment = variable.size ? variable.size : 1;
  return variable;
}

static ex_variable read_variable(parser *p) {
  ex_type type = {0};
  ex_variable variable = read_attributes(p, &type);
  variable.name = read_name(p);
  while (ex_accept(&p->in, "[")) {
    variable.size *= ex_sees(&p->in, "]") ? 0 : ex_expect_count(&p->in);
    ex_expect(&p->in, "]");
  }
  if (!ex_accept(&p->in, "=")) return variable;
  variable.initial = ex_accept(&p->in, "{") ? read_operands(p, "}") : (ex_operands){0};
  if (!variable.initial.size) {
    const ex_operand value = read_sum(p);
    EX_APPEND(p->pool, variable.initial, value);
  }
  for (uint32_t i = 0; i < variable.initial.size; ++i)
    ex_resolve(&p->names, p->scope, &variable.initial.items[i]);
  return variable;
}

static void read_static_variable(parser *p, bool shared, bool is_extern) {
  ex_variable variable = read_variable(p);
  variable.is_extern = is_extern;
  ex_expect(&p->in, ";");
  __typeof__(p->program->shared) *list = shared ? &p->program->shared : &p->program->globals;
  ex_declare(&p->names, p->scope, variable.name,
             (ex_operand){.kind = shared ? EX_SHARED_VARIABLE : EX_GLOBAL_VARIABLE, .index = list->size});
  EX_APPEND(p->pool, *list, variable);
}

static ex_operand read_frame_variable(parser *p) {
  const ex_variable variable = read_variable(p);
  const uint32_t offset = (uint32_t)ex_round_up(p->function->frame_bytes, variable.alignment);
  p->function->frame_bytes = offset + variable.size;
  const ex_operand meaning = {.kind = EX_FRAME_VARIABLE, .index = offset, .size = variable.size};
  ex_declare(&p->names, p->scope, variable.name, meaning);
  return meaning;
}

static void declare_register(parser *p, const char *name, ex_type type) {
  ex_declare(&p->names, p->scope, name,
             (ex_operand){.kind = EX_REGISTER, .bits = type.bits, .index = p->function->register_count++});
}

static void read_registers(parser *p) {
  ex_type type = {'b', 64};
  read_attributes(p, &type);
  do {
    const char *name = read_name(p);
    if (!ex_accept(&p->in, "<")) {
      declare_register(p, name, type);
      continue;
    }
    for (uint32_t i = 0, count = ex_expect_count(&p->in); i < count; ++i) {
      char text[96];
      const int length = snprintf(text, sizeof text, "%.64s%u", name, i);
      declare_register(p, ex_intern(&p->names, (ex_token){text, (size_t)length}), type);
    }
    ex_expect(&p->in, ">");
  } while (ex_accept(&p->in, ","));
  ex_expect(&p->in, ";");
}

static void read_label(parser *p, const char *name) {
  ex_operand meaning = {.kind = EX_LABEL, .index = p->function->code.size};
  if (ex_accept(&p->in, ".branchtargets"))
    meaning = group_of(read_operands(p, ";"));
  else if (ex_accept(&p->in, ".callprototype"))
    ex_skip_past(&p->in, ";");
  ex_declare(&p->names, p->scope, name, meaning);
}

static void read_instruction_or_label(parser *p) {
  ex_instruction instruction = {.guard.offset = 1,
                                .scope = p->scope,
                                .ptx_line = p->in.line,
                                .source_file = p->source_file,
                                .source_line = p->source_line};
  if (ex_accept(&p->in, "@")) instruction.guard = read_sum(p);
  const ex_token word = ex_next(&p->in);
  if (ex_accept(&p->in, ":")) {
    read_label(p, ex_intern(&p->names, word));
    return;
  }
  instruction.form = ex_form_of(&p->names, word);
  instruction.operands = read_operands(p, ";");
  EX_APPEND(p->pool, p->function->code, instruction);
}

static void read_statement(parser *p) {
  const uint32_t line = p->in.line;
  if (ex_accept(&p->in, "{")) {
    p->scope = ex_open_scope(&p->names, p->scope);
  } else if (ex_accept(&p->in, "}")) {
    p->scope = p->names.parents.items[p->scope];
  } else if (ex_accept(&p->in, ".loc")) {
    p->source_file = ex_expect_count(&p->in);
    p->source_line = ex_expect_count(&p->in);
    ex_skip_line(&p->in, line);
  } else if (ex_accept(&p->in, ".reg")) {
    read_registers(p);
  } else if (ex_accept(&p->in, ".local") || ex_accept(&p->in, ".param")) {
    read_frame_variable(p);
  } else if (ex_accept(&p->in, ".shared")) {
    read_static_variable(p, true, false);
  } else if (ex_accept(&p->in, ".pragma")) {
    ex_skip_past(&p->in, ";");
  } else if (!ex_accept(&p->in, ";")) {
    read_instruction_or_label(p);
  }
}

static void read_body(parser *p) {
  while (p->scope != EX_MODULE_SCOPE) read_statement(p);
  // Control may fall off the end.
  const ex_instruction last = {.form = ex_form_of(&p->names, (ex_token){"ret", 3}), .guard.offset = 1};
  EX_APPEND(p->pool, p->function->code, last);
  for (uint32_t i = 0; i < p->function->code.size; ++i) {
    ex_instruction *instruction = &p->function->code.items[i];
    ex_operand all = group_of(instruction->operands);
    ex_resolve(&p->names, instruction->scope, &all);
    ex_resolve(&p->names, instruction->scope, &instruction->guard);
  }
}

static ex_operands read_parameters(parser *p) {
  ex_operands list = {0};
  if (!ex_accept(&p->in, "(")) return list;
  while (ex_accept(&p->in, ".param")) {
    const ex_operand parameter = read_frame_variable(p);
    EX_APPEND(p->pool, list, parameter);
    ex_accept(&p->in, ",");
  }
  ex_expect(&p->in, ")");
  return list;
}

static void read_extent(parser *p, uint32_t extent[3]) {
  extent[0] = ex_expect_count(&p->in);
  for (int axis = 1; axis < 3; ++axis) extent[axis] = ex_accept(&p->in, ",") ? ex_expect_count(&p->in) : 1;
}

static void read_launch_directives(parser *p) {
  while (!ex_sees(&p->in, "{") && !ex_sees(&p->in, ";")) {
    if (ex_accept(&p->in, ".reqnctapercluster")) {
      read_extent(p, p->function->cluster);
    } else if (ex_accept(&p->in, ".maxntid") || ex_accept(&p->in, ".reqntid")) {
      uint32_t extent[3];
      read_extent(p, extent);
      p->function->max_threads = extent[0] * extent[1] * extent[2];
    } else {
      ex_next(&p->in);
    }
  }
}

// A definition takes the place of its declaration.
static void declare_function(parser *p) {
  const ex_operand *earlier = ex_look_up(&p->names, EX_MODULE_SCOPE, p->function->name);
  if (earlier && earlier->kind == EX_FUNCTION) {
    p->program->functions.items[earlier->index] = p->function;
    return;
  }
  ex_declare(&p->names, EX_MODULE_SCOPE, p->function->name,
             (ex_operand){.kind = EX_FUNCTION, .index = p->program->functions.size});
  EX_APPEND(p->pool, p->program->functions, p->function);
}

static void read_function(parser *p, bool is_kernel) {
  p->function = EX_TAKE(p->pool, ex_function, 1);
  p->function->is_kernel = is_kernel;
  p->scope = ex_open_scope(&p->names, EX_MODULE_SCOPE);
  p->source_line = 0;
  p->function->results = read_parameters(p);
  p->function->name = read_name(p);
  p->function->parameters = read_parameters(p);
  read_launch_directives(p);
  declare_function(p);
  if (*ex_next(&p->in).text == '{') read_body(p);
  p->scope = EX_MODULE_SCOPE;
}

static void read_file_name(parser *p, uint32_t line) {
  const uint32_t number = ex_expect_count(&p->in);
  while (p->program->files.size <= number) EX_APPEND(p->pool, p->program->files, "?");
  while (*p->in.token.text == '"' && p->in.token.length > 1) {
    const ex_token quoted = ex_next(&p->in);
    p->program->files.items[number] = ex_intern(&p->names, (ex_token){quoted.text + 1, quoted.length - 2});
  }
  ex_skip_line(&p->in, line);
}

static void read_directive(parser *p) {
  ex_lexer *in = &p->in;
  const uint32_t line = in->line;
  const bool is_extern = ex_accept(in, ".extern");
  if (ex_accept(in, ".visible") || ex_accept(in, ".weak") || ex_accept(in, ".common")) return;
  if (ex_accept(in, ".entry"))
    read_function(p, true);
  else if (ex_accept(in, ".func"))
    read_function(p, false);
  else if (ex_accept(in, ".shared"))
    read_static_variable(p, true, is_extern);
  else if (ex_accept(in, ".global") || ex_accept(in, ".const"))
    read_static_variable(p, false, is_extern);
  else if (ex_accept(in, ".file"))
    read_file_name(p, line);
  else if (ex_accept(in, ".section"))
    ex_skip_past(in, "}");
  else if (*in->token.text == '.')
    ex_skip_line(in, line);
  else
    ex_syntax_error(in, "a directive");
}

ex_program ex_parse(const char *path, const char *text) {
  ex_program program = {.path = path};
  parser p = {.program = &program, .pool = &program.pool, .in = ex_start_lexer(path, text)};
  p.names = ex_start_names(p.pool);
  while (p.in.token.length) read_directive(&p);
  return program;
}
