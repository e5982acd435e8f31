#include "report/excerpt.h"

#include "bridge/files.h"
#include "support/math.h"

enum { CONTEXT_LINES = 2, MAX_LINE_BYTES = 400, MAX_FILE_BYTES = 64 << 20, MAX_MARKS = 3 };

typedef struct line {
  const char *text;
  size_t length;
} line;

typedef struct wf_source {
  const char *path;
  WF_VEC(line) lines; // none if the file cannot be read
} wf_source;

// A place to point out. `kind` is its class in the style sheet.
typedef struct mark {
  const wf_source *source;
  const wf_place *place;
  const char *kind, *label;
  bool is_repair;
} mark;

typedef struct excerpt {
  wf_text *page;
  const wf_report *report;
  wf_sources *sources;
  mark marks[MAX_MARKS];
  unsigned count;
} excerpt;

static void read_lines(wf_arena *arena, wf_source *source) {
  size_t size = 0;
  const char *text = wf_read_file(arena, source->path, MAX_FILE_BYTES, &size);
  for (size_t begin = 0, end = 0; text && begin < size; begin = end + 1) {
    const char *newline = memchr(text + begin, '\n', size - begin);
    end = newline ? (size_t)(newline - text) : size;
    size_t length = end - begin - (end > begin && text[end - 1] == '\r');
    WF_PUSH(arena, source->lines, (line){text + begin, length});
  }
}

static const wf_source *source_at(excerpt *self, const wf_place *place) {
  const char *path = wf_place_path(self->report, place);
  WF_EACH (known, *self->sources)
    if (strcmp((*known)->path, path) == 0) return *known;
  wf_source *source = WF_NEW(self->report->arena, wf_source);
  source->path = path;
  read_lines(self->report->arena, source);
  WF_PUSH(self->report->arena, *self->sources, source);
  return source;
}

// Keeps the marks of a file together and in the order of their lines.
static void add_mark(excerpt *self, mark added) {
  if (!added.place->line) return;
  added.source = source_at(self, added.place);
  unsigned at = 0;
  while (at < self->count && self->marks[at].source != added.source) ++at;
  while (at < self->count && self->marks[at].source == added.source &&
         self->marks[at].place->line <= added.place->line)
    ++at;
  memmove(&self->marks[at + 1], &self->marks[at], (self->count++ - at) * sizeof added);
  self->marks[at] = added;
}

static void add_access_mark(excerpt *self, const wf_party *party, const char *kind, const char *role) {
  const char *label = party->thread ? wf_format(self->report->arena, "%s: %s", role, party->thread) : role;
  add_mark(self, (mark){.place = &party->place, .kind = kind, .label = label});
}

static bool is_on_line(const mark *candidate, const wf_source *source, unsigned number) {
  return candidate->source == source && candidate->place->line == number;
}

// White space as wide as the first `bytes` of a line.
static const char *padding(wf_arena *arena, line code, size_t bytes) {
  char *blank = wf_alloc(arena, code.length + 1), *end = blank;
  for (size_t i = 0; i < WF_MIN(bytes, code.length); ++i) {
    bool continues_character = ((unsigned char)code.text[i] & 0xC0) == 0x80;
    if (!continues_character) *end++ = code.text[i] == '\t' ? '\t' : ' ';
  }
  return blank;
}

static void add_row(wf_text *page, const char *kind, const char *margin, const char *indent,
                    const char *code) {
  wf_text_markup(page, "<tr class=\"%s\"><th>%s</th><td>%s%s</td></tr>\n", kind, margin, indent, code);
}

// A line of source, with its repair above it and a caret under each of its accesses.
static void add_line(const excerpt *self, const wf_source *source, unsigned number) {
  wf_arena *arena = self->report->arena;
  line code = number <= source->lines.count ? source->lines.at[number - 1] : (line){"", 0};
  const char *ellipsis = code.length > MAX_LINE_BYTES ? " …" : "", *kind = "";
  code.length = WF_MIN(code.length, (size_t)MAX_LINE_BYTES);

  for (const mark *at = self->marks; at < self->marks + self->count; ++at) {
    if (!is_on_line(at, source, number)) continue;
    if (at->is_repair)
      add_row(self->page, at->kind, "+", padding(arena, code, strspn(code.text, " \t")), at->label);
    else
      kind = at->kind;
  }
  add_row(self->page, kind, wf_format(arena, "%u", number), "",
          wf_format(arena, "%.*s%s", (int)code.length, code.text, ellipsis));
  for (const mark *at = self->marks; at < self->marks + self->count; ++at) {
    if (!is_on_line(at, source, number) || at->is_repair) continue;
    const char *indent = padding(arena, code, at->place->column ? at->place->column - 1 : 0);
    add_row(self->page, wf_format(arena, "caret %s", at->kind), "", indent,
            wf_format(arena, "↑ %s", at->label));
  }
}

// The marks from `begin` to `end` are those of one file.
static void add_file(const excerpt *self, const mark *begin, const mark *end) {
  const wf_source *source = begin->source;
  wf_text_markup(self->page, "<div class=\"source\"><p>%s%s</p><table>\n", source->path,
                 source->lines.count ? "" : " (could not be read)");
  uint64_t shown = 0;
  for (const mark *at = begin; at < end; ++at) {
    uint64_t number = at->place->line, context = number <= source->lines.count ? CONTEXT_LINES : 0;
    uint64_t first = WF_MAX(number - WF_MIN(number, context), shown + 1);
    uint64_t last = WF_MAX(number, WF_MIN(number + context, source->lines.count));
    if (shown && first > shown + 1) add_row(self->page, "gap", "⋮", "", "");
    for (uint64_t row = first; row <= last; ++row) add_line(self, source, (unsigned)row);
    shown = last;
  }
  wf_text_markup(self->page, "</table></div>\n");
}

void wf_add_excerpt(wf_text *page, const wf_report *report, wf_sources *sources, const wf_finding *finding) {
  excerpt self = {.page = page, .report = report, .sources = sources};
  add_access_mark(&self, &finding->first, "first", "earlier");
  add_access_mark(&self, &finding->second, "second", self.count ? "later" : "here");
  if (finding->repair)
    add_mark(&self, (mark){.place = &finding->repair_place,
                           .kind = "repair",
                           .label = wf_format(report->arena, "%s  // inserted by warpfence", finding->repair),
                           .is_repair = true});
  for (unsigned begin = 0, end = 0; begin < self.count; begin = end) {
    while (end < self.count && self.marks[end].source == self.marks[begin].source) ++end;
    add_file(&self, self.marks + begin, self.marks + end);
  }
}
