#include "report/bank_picture.h"

// In the units of the SVG's view box.
enum { LEFT = 32, TOP = 18, CELL_WIDTH = 14, CELL_HEIGHT = 10, LABEL_EVERY = 4, LANES_PER_COLOUR = 4 };

static void add_pass(wf_text *page, const wf_bank_grid *grid, unsigned pass) {
  const unsigned y = TOP + (pass * CELL_HEIGHT);
  if (!pass || (pass + 1) % LABEL_EVERY == 0)
    wf_text_markup(page, "<text class=\"level\" x=\"%u\" y=\"%u\">%u</text>", LEFT - 6U,
                   y + (CELL_HEIGHT / 2U), pass + 1);
  for (unsigned bank = 0; bank < WF_BANKS; ++bank) {
    if (!grid->lane[pass][bank]) continue;
    const unsigned lane = grid->lane[pass][bank] - 1U;
    wf_text_markup(page,
                   "<g class=\"c%u\"><title>lane %u: bank %u, pass %u</title>"
                   "<rect x=\"%u\" y=\"%u\" width=\"%u\" height=\"%u\"/></g>",
                   lane / LANES_PER_COLOUR, lane, bank, pass + 1, LEFT + (bank * CELL_WIDTH), y,
                   (unsigned)CELL_WIDTH, (unsigned)CELL_HEIGHT);
  }
  wf_text_add(page, "\n");
}

static void add_panel(wf_text *page, const char *title, const wf_bank_grid *grid, unsigned passes,
                      unsigned bytes) {
  const unsigned width = WF_BANKS * CELL_WIDTH, height = passes * CELL_HEIGHT;
  wf_text_markup(page,
                 "<figure><figcaption><b>%s</b> %u pass%s for %u byte%s a lane</figcaption>\n"
                 "<svg viewBox=\"0 0 %u %u\" role=\"img\" aria-label=\"Passes against banks\">"
                 "<rect class=\"reserved\" x=\"%u\" y=\"%u\" width=\"%u\" height=\"%u\"/>\n",
                 title, passes, passes == 1 ? "" : "es", bytes, bytes == 1 ? "" : "s", LEFT + width,
                 TOP + height + 2, (unsigned)LEFT, (unsigned)TOP, width, height);
  for (unsigned bank = 0; bank < WF_BANKS; bank += LABEL_EVERY)
    wf_text_markup(page, "<text x=\"%u\" y=\"%u\">%u</text>", LEFT + (bank * CELL_WIDTH) + (CELL_WIDTH / 2U),
                   TOP / 2U, bank);
  for (unsigned pass = 0; pass < passes; ++pass) add_pass(page, grid, pass);
  wf_text_markup(page, "</svg></figure>\n");
}

void wf_add_bank_picture(wf_text *page, const wf_bank_picture *picture) {
  if (!picture) return;
  wf_text_markup(page,
                 "<p class=\"quiet\">One warp at this access. Each column is a bank and each row a pass; "
                 "a colour stands for four lanes.</p>\n<div class=\"panels\">");
  add_panel(page, picture->is_applied ? "Before" : "As written", &picture->before, picture->passes_before,
            picture->bytes_before);
  add_panel(page, picture->is_applied ? "After" : "If padded", &picture->after, picture->passes_after,
            picture->bytes_after);
  wf_text_markup(page, "</div>\n");
}
