#include "import/ptx/reader.h"

#include <ctype.h>

typedef struct declaration {
  const char *name;
  uint32_t scope;
} declaration;
typedef WF_VEC(declaration) declarations;

typedef struct reader {
  wf_arena *arena;
  const char *at, *end;
  uint32_t scope;
  WF_VEC(uint32_t) parents; // by scope
  declarations first, repeated;
} reader;

static int peek(const reader *in, size_t ahead) {
  return ahead < (size_t)(in->end - in->at) ? (unsigned char)in->at[ahead] : 0;
}

static void skip_past(reader *in, const char *close) {
  size_t length = strlen(close);
  while (in->at < in->end && ((size_t)(in->end - in->at) < length || memcmp(in->at, close, length) != 0))
    ++in->at;
  in->at += in->at < in->end ? length : 0;
}

static void skip_blanks(reader *in) {
  for (;;) {
    if (isspace(peek(in, 0)))
      ++in->at;
    else if (peek(in, 0) == '/' && peek(in, 1) == '/')
      skip_past(in, "\n");
    else if (peek(in, 0) == '/' && peek(in, 1) == '*')
      skip_past(in, "*/");
    else
      return;
  }
}

static bool accept(reader *in, char expected) {
  skip_blanks(in);
  if (peek(in, 0) != expected) return false;
  ++in->at;
  return true;
}

// LLVM writes a literal brace or bar as `$(`, `$)` and `$|`.
static bool accept_escaped(reader *in, char plain, char escaped) {
  if (accept(in, plain)) return true;
  if (peek(in, 0) != '$' || peek(in, 1) != escaped) return false;
  in->at += 2;
  return true;
}

// How many characters at the cursor continue a word.
static size_t word_step(const reader *in) {
  int next = peek(in, 0);
  if (next == ':') return peek(in, 1) == ':' ? 2 : 0;
  if (next == '$' && peek(in, 1) == '{') {
    const char *close = memchr(in->at, '}', (size_t)(in->end - in->at));
    return close ? (size_t)(close - in->at) + 1 : 0;
  }
  if (next == '$') return isalnum(peek(in, 1)) || peek(in, 1) == '_' ? 1 : peek(in, 1) == '$' ? 2 : 0;
  return isalnum(next) || next == '_' || next == '.' || next == '%';
}

static const char *read_word(reader *in) {
  skip_blanks(in);
  const char *start = in->at;
  for (size_t step = word_step(in); step; step = word_step(in)) in->at += step;
  return in->at == start ? NULL : wf_copy_string(in->arena, start, (size_t)(in->at - start));
}

static uint64_t parse_number(const char *word) {
  int prefix = word[0] == '0' ? tolower((unsigned char)word[1]) : 0;
  if (prefix == 'f' || prefix == 'd') return strtoull(word + 2, NULL, 16);
  return prefix == 'b' ? strtoull(word + 2, NULL, 2) : strtoull(word, NULL, 0);
}

static bool read_atom(reader *in, wf_ptx_atom *atom) {
  *atom = (wf_ptx_atom){.inverted = accept(in, '!')};
  atom->negated = accept(in, '-');
  const char *word = read_word(in);
  if (!word) return false;
  if (isdigit((unsigned char)word[0]))
    atom->number = parse_number(word);
  else if (word[0] == '$' && word[1] == '{' && isdigit((unsigned char)word[2]))
    atom->name = wf_format(in->arena, "$%lu", strtoul(word + 2, NULL, 10));
  else
    atom->name = word;
  return true;
}

static bool read_addends(reader *in, wf_ptx_operand *operand) {
  for (skip_blanks(in); accept(in, '+') || peek(in, 0) == '-'; skip_blanks(in)) {
    wf_ptx_atom atom;
    if (!read_atom(in, &atom)) return false;
    WF_PUSH(in->arena, operand->addends, atom);
  }
  return true;
}

static bool read_operand(reader *in, wf_ptx_operand *operand) {
  *operand = (wf_ptx_operand){.bracketed = accept(in, '[')};
  unsigned depth = operand->bracketed;
  do {
    while (accept_escaped(in, '{', '(')) ++depth;
    wf_ptx_atom atom;
    if (!read_atom(in, &atom) || !read_addends(in, operand)) return false;
    WF_PUSH(in->arena, operand->atoms, atom);
    while (depth && (accept_escaped(in, '}', ')') || accept(in, ']'))) --depth;
  } while (accept_escaped(in, '|', '|') || (depth && accept(in, ',')));
  return !depth;
}

static void declare(reader *in, const char *name) {
  declarations *list = &in->first;
  WF_EACH (earlier, in->first)
    if (strcmp(earlier->name, name) == 0) list = &in->repeated;
  WF_PUSH(in->arena, *list, (declaration){name, in->scope});
}

// Such as `.reg .b32 low, high;`. Those for the debugger end with their line.
static void read_directive(reader *in, const char *directive) {
  if (strcmp(directive, ".loc") == 0 || strcmp(directive, ".file") == 0) {
    skip_past(in, "\n");
    return;
  }
  for (const char *word = read_word(in); word; word = read_word(in)) {
    if (word[0] != '.' && !isdigit((unsigned char)word[0])) declare(in, word);
    accept(in, ',');
  }
  skip_past(in, ";");
}

static bool read_statement(reader *in, wf_ptx_statement *statement) {
  *statement = (wf_ptx_statement){.scope = in->scope};
  if (accept(in, '@') && (!read_atom(in, &statement->guard) || !statement->guard.name)) return false;
  const char *word = read_word(in);
  if (!word) return false;
  if (word[0] == '.') {
    read_directive(in, word);
    return true;
  }
  if (accept(in, ':')) {
    declare(in, word);
    statement->label = word;
    return true;
  }
  // Qualifiers may stand apart from their instruction.
  for (skip_blanks(in); peek(in, 0) == '.' && strlen(word) < 256; skip_blanks(in))
    word = wf_format(in->arena, "%s%s", word, read_word(in));
  statement->mnemonic = word;
  if (accept(in, ';') || in->at == in->end) return true;
  do {
    wf_ptx_operand operand;
    if (!read_operand(in, &operand)) return false;
    WF_PUSH(in->arena, statement->operands, operand);
  } while (accept(in, ','));
  return accept(in, ';') || in->at == in->end;
}

static const declaration *find_declaration(const declarations *list, const char *name, uint32_t scope) {
  WF_EACH (entry, *list)
    if (entry->scope == scope && strcmp(entry->name, name) == 0) return entry;
  return NULL;
}

// The first declaration of a name keeps it.
static void resolve(const reader *in, const char **name, uint32_t scope) {
  for (; *name && !find_declaration(&in->first, *name, scope); scope = in->parents.at[scope]) {
    if (find_declaration(&in->repeated, *name, scope)) {
      *name = wf_format(in->arena, "%s'%u", *name, scope);
      return;
    }
    if (!scope) return;
  }
}

static void resolve_names(const reader *in, wf_ptx_statement *statement) {
  resolve(in, &statement->label, statement->scope);
  resolve(in, &statement->guard.name, statement->scope);
  WF_EACH (operand, statement->operands) {
    WF_EACH (atom, operand->atoms) resolve(in, &atom->name, statement->scope);
    WF_EACH (atom, operand->addends) resolve(in, &atom->name, statement->scope);
  }
}

bool wf_read_ptx(wf_arena *arena, const char *text, size_t length, wf_ptx_statements *statements) {
  reader in = {.arena = arena, .at = text, .end = text + length};
  WF_PUSH(arena, in.parents, 0);
  *statements = (wf_ptx_statements){0};
  for (skip_blanks(&in); in.at < in.end; skip_blanks(&in)) {
    if (accept_escaped(&in, '{', '(')) {
      WF_PUSH(arena, in.parents, in.scope);
      in.scope = in.parents.count - 1;
    } else if (accept_escaped(&in, '}', ')')) {
      in.scope = in.parents.at[in.scope];
    } else if (!accept(&in, ';')) {
      wf_ptx_statement statement;
      if (!read_statement(&in, &statement)) return false;
      if (statement.label || statement.mnemonic) WF_PUSH(arena, *statements, statement);
    }
  }
  if (in.repeated.count)
    WF_EACH (statement, *statements) resolve_names(&in, statement);
  return true;
}
