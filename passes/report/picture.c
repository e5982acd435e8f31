#include "report/picture.h"

#include "support/math.h"

// In the units of the SVG's view box.
enum { WIDTH = 480, HEIGHT = 250, LEFT = 62, TOP = 10, PLOT_WIDTH = 410, PLOT_HEIGHT = 215 };
enum { MIN_SIDE = 3, LABEL_HEIGHT = 14, LETTER_WIDTH = 7, COLOURS = 8 };

typedef struct panel {
  wf_text *page;
  const wf_footprint *footprint;
  bool is_after;
} panel;

const char *wf_grouped_digits(wf_arena *arena, uint64_t number) {
  unsigned low = (unsigned)(number % 1000);
  if (number < 1000) return wf_format(arena, "%u", low);
  return wf_format(arena, "%s,%03u", wf_grouped_digits(arena, number / 1000), low);
}

// Both panels have one scale, so that the saving can be seen.
static double y_of(const wf_footprint *footprint, uint64_t offset) {
  uint64_t top = WF_MAX(WF_MAX(footprint->bytes_before, footprint->bytes_after), 1);
  return TOP + PLOT_HEIGHT * (1 - (double)WF_MIN(offset, top) / (double)top);
}

static double x_of(const wf_footprint *footprint, uint32_t step) {
  return LEFT + PLOT_WIDTH * (double)step / WF_MAX(footprint->steps, 1);
}

static unsigned colour_of(const wf_footprint *footprint, const wf_buffer *buffer) {
  return (unsigned)(buffer - footprint->buffers.at) % COLOURS;
}

static void add_buffer(const panel *self, const wf_buffer *buffer) {
  const wf_footprint *footprint = self->footprint;
  wf_arena *arena = self->page->arena;
  uint64_t offset = self->is_after ? buffer->offset_after : buffer->offset_before;
  // A few bytes beside many kilobytes must still show.
  double y = y_of(footprint, offset + buffer->size), height = WF_MAX(y_of(footprint, offset) - y, MIN_SIDE);
  wf_text_markup(self->page, "<g class=\"c%u\"><title>%s: %s bytes at %s</title>",
                 colour_of(footprint, buffer), buffer->name, wf_grouped_digits(arena, buffer->size),
                 wf_grouped_digits(arena, offset));
  WF_EACH (span, buffer->live) {
    double x = x_of(footprint, span->begin), width = WF_MAX(x_of(footprint, span->end) - x, MIN_SIDE);
    wf_text_markup(self->page, "<rect x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\"/>", x, y, width, height);
    if (height >= LABEL_HEIGHT && width >= (double)(strlen(buffer->name) + 1) * LETTER_WIDTH)
      wf_text_markup(self->page, "<text x=\"%g\" y=\"%g\">%s</text>", x + width / 2, y + height / 2,
                     buffer->name);
  }
  wf_text_markup(self->page, "</g>\n");
}

static void add_level(const panel *self, uint64_t offset) {
  double y = y_of(self->footprint, offset);
  wf_text_markup(self->page, "<path d=\"M%u %gh%u\"/><text class=\"level\" x=\"%u\" y=\"%g\">%s</text>\n",
                 LEFT - 4U, y, PLOT_WIDTH + 4U, LEFT - 8U, y, wf_grouped_digits(self->page->arena, offset));
}

static void add_panel(const panel *self, const char *title) {
  const wf_footprint *footprint = self->footprint;
  uint64_t bytes = self->is_after ? footprint->bytes_after : footprint->bytes_before;
  unsigned blocks = self->is_after ? footprint->blocks_after : footprint->blocks_before;
  wf_text_markup(self->page, "<figure><figcaption><b>%s</b> %s bytes", title,
                 wf_grouped_digits(self->page->arena, bytes));
  if (blocks) wf_text_markup(self->page, ", at most %u block%s per SM", blocks, blocks == 1 ? "" : "s");

  double top = y_of(footprint, bytes), height = TOP + PLOT_HEIGHT - top;
  wf_text_markup(
      self->page,
      "</figcaption>\n<svg viewBox=\"0 0 %u %u\" role=\"img\" aria-label=\"Offset against lifetime\">"
      "<rect class=\"reserved\" x=\"%u\" y=\"%g\" width=\"%u\" height=\"%g\"/>\n",
      WIDTH, HEIGHT, LEFT, top, PLOT_WIDTH, height);
  if (height >= LABEL_HEIGHT) add_level(self, 0);
  add_level(self, bytes);
  WF_EACH (buffer, footprint->buffers) add_buffer(self, buffer);
  wf_text_markup(self->page, "<text x=\"%u\" y=\"%u\">start of kernel → end</text></svg></figure>\n",
                 LEFT + PLOT_WIDTH / 2U, HEIGHT - 10U);
}

static void add_table(wf_text *page, const wf_footprint *footprint, bool moved) {
  wf_text_markup(page, "<table class=\"list\"><tr><th>Variable</th><th>Bytes</th><th>Alignment</th>");
  wf_text_add(page, moved ? "<th>Offset before</th><th>Offset after</th></tr>\n" : "<th>Offset</th></tr>\n");
  WF_EACH (buffer, footprint->buffers) {
    wf_text_markup(page, "<tr><td><i class=\"c%u\"></i><code>%s</code></td>", colour_of(footprint, buffer),
                   buffer->name);
    uint64_t cells[] = {buffer->size, buffer->alignment, buffer->offset_before, buffer->offset_after};
    for (size_t i = 0; i < WF_COUNT_OF(cells) - !moved; ++i)
      wf_text_markup(page, "<td>%s</td>", wf_grouped_digits(page->arena, cells[i]));
    wf_text_markup(page, "</tr>\n");
  }
  wf_text_markup(page, "</table>\n");
}

static bool anything_moved(const wf_footprint *footprint) {
  WF_EACH (buffer, footprint->buffers)
    if (buffer->offset_before != buffer->offset_after) return true;
  return footprint->bytes_before != footprint->bytes_after;
}

void wf_add_picture(wf_text *page, const wf_footprint *footprint) {
  if (!footprint->buffers.count && !footprint->dynamic_need) return;
  wf_text_markup(page, "<h3>Shared memory</h3>\n");
  if (footprint->dynamic_need)
    wf_text_markup(page, "<p>Dynamic bytes needed: <code>%s</code></p>\n", footprint->dynamic_need);
  if (!footprint->buffers.count) return;

  bool moved = anything_moved(footprint);
  wf_text_markup(page, "<p class=\"quiet\">Offset in bytes against time. A variable is coloured while it is "
                       "live; grey is reserved but idle.</p>\n<div class=\"panels\">");
  add_panel(&(panel){page, footprint, false}, moved ? "Before" : "Before and after");
  if (moved) add_panel(&(panel){page, footprint, true}, "After");
  wf_text_markup(page, "</div>\n");
  add_table(page, footprint, moved);
}
