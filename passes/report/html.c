// The HTML report: one page with no script and no link to anything outside it.
#include "bridge/files.h"
#include "import/source.h"
#include "report/bank_picture.h"
#include "report/excerpt.h"
#include "report/formats.h"
#include "report/picture.h"
#include "report/style.h"

// What needs attention comes first.
static const struct {
  unsigned result;
  const char *meaning;
} RESULTS[WF_RESULT_COUNT] = {
    {WF_UNSAFE, "a hazard is left"},       {WF_INCOMPLETE, "not fully checked"},
    {WF_REPAIRED, "every hazard mended"},  {WF_CLEAN, "no hazard found"},
    {WF_SKIPPED, "at the user's request"},
};

static void add_badge(wf_text *page, const char *name) {
  wf_text_markup(page, "<span class=\"badge %s\">%s</span>", name, name);
}

static void add_head(wf_text *page, const wf_report *report) {
  const char *name = wf_base_name(report->source);
  wf_text_markup(page,
                 "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                 "<meta http-equiv=\"Content-Security-Policy\""
                 " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                 "<meta name=\"viewport\" content=\"width=device-width\">\n"
                 "<title>%s (%s) - warpfence</title>\n<style>",
                 name, report->architecture);
  wf_text_add(page, wf_style_sheet());
  wf_text_markup(page,
                 "</style></head>\n<body><h1>%s <span class=\"quiet\">%s</span></h1>\n"
                 "<p class=\"quiet\">%s<br>warpfence %s · mode %s · layout %s%s</p>\n",
                 name, report->architecture, report->source, WF_VERSION, wf_mode_name(report->options->mode),
                 wf_layout_mode_name(report->options->layout), report->options->strict ? " · strict" : "");
}

static void add_counts(wf_text *page, const wf_report *report) {
  wf_text_markup(page, "<ul class=\"counts\">\n");
  for (size_t i = 0; i < WF_COUNT_OF(RESULTS); ++i) {
    unsigned count = wf_count_results(report, RESULTS[i].result);
    const char *name = wf_result_name(RESULTS[i].result);
    wf_text_markup(page, "<li class=\"%s\"><b>%u</b> %s<small>%s</small></li>\n", count ? name : "none",
                   count, name, RESULTS[i].meaning);
  }
  wf_text_markup(page, "</ul>\n");
}

static void add_calls(wf_text *page, const wf_place *place) {
  if (place->caller) add_calls(page, place->caller);
  wf_text_markup(page, "%s<code>%s</code> at %s:%u", place->caller ? " → " : "",
                 wf_short_name(page->arena, place->function), wf_base_name(place->file), place->line);
}

static void add_way(wf_text *page, const char *label, const wf_place *place) {
  if (!place->caller) return;
  wf_text_markup(page, "<p class=\"quiet\">%s: ", label);
  add_calls(page, place);
  wf_text_markup(page, "</p>\n");
}

// The launches that a verdict covers.
static void add_coverage(wf_text *page, const wf_outcome *outcome) {
  static const char *const LEADS[] = {
      [WF_ASSURANCE_NONE] = "Checked in",
      [WF_ASSURANCE_SAMPLED] = "Run with sample arguments and data, in",
      [WF_ASSURANCE_PROVED] = "Proved free of races in shared memory, for all arguments and data, in"};
  if (!outcome->launches.count) return;
  wf_text_markup(page, "<p>%s:</p>\n<ul>\n", LEADS[wf_outcome_assurance(outcome)]);
  WF_EACH (launch, outcome->launches) {
    wf_text_markup(page, "<li>blocks of %s threads", wf_shape_text(page->arena, launch->block));
    if (launch->cluster[0] > 1 || launch->cluster[1] > 1 || launch->cluster[2] > 1)
      wf_text_markup(page, " in clusters of %s", wf_shape_text(page->arena, launch->cluster));
    wf_text_markup(page, ", %s</li>\n", wf_origin_text(page->arena, launch));
  }
  wf_text_markup(page, "</ul>\n");
}

static void add_finding(wf_text *page, const wf_report *report, wf_sources *sources,
                        const wf_finding *finding) {
  wf_text_markup(page, "<article><h3>");
  add_badge(page, wf_status_name(finding->status));
  wf_text_markup(page, " %s <span class=\"quiet\">%s</span></h3>\n<p>%s</p>\n", wf_rule_name(finding->rule),
                 wf_rule_summary(finding->rule), finding->message);
  add_way(page, "Earlier access", &finding->first.place);
  add_way(page, finding->first.place.line ? "Later access" : "Reached through", &finding->second.place);
  wf_add_excerpt(page, report, sources, finding);
  wf_add_bank_picture(page, finding->banks);
  wf_text_markup(page, "</article>\n");
}

// The line that stays in view when a kernel is folded.
static void add_summary(wf_text *page, const wf_outcome *outcome) {
  const wf_footprint *footprint = &outcome->footprint;
  unsigned findings = outcome->findings.count;
  wf_text_markup(page, "<summary>");
  add_badge(page, wf_result_name(wf_result_of(outcome)));
  wf_text_markup(page, "<h2>%s</h2><span class=\"quiet\">%u finding%s", outcome->name, findings,
                 findings == 1 ? "" : "s");
  const char *assurance = wf_assurance_name(wf_outcome_assurance(outcome));
  if (assurance) wf_text_markup(page, " · %s", assurance);
  if (footprint->buffers.count) {
    wf_text_markup(page, " · %s", wf_grouped_digits(page->arena, footprint->bytes_before));
    if (footprint->bytes_after != footprint->bytes_before)
      wf_text_markup(page, " → %s", wf_grouped_digits(page->arena, footprint->bytes_after));
    wf_text_markup(page, " bytes");
  }
  wf_text_markup(page, "</span></summary>\n");
}

static void add_kernel(wf_text *page, const wf_report *report, wf_sources *sources,
                       const wf_outcome *outcome) {
  wf_text_markup(page, "<details%s>", outcome->findings.count ? " open" : "");
  add_summary(page, outcome);
  if (outcome->place.line)
    wf_text_markup(page, "<p class=\"quiet\">%s:%u</p>\n", wf_place_path(report, &outcome->place),
                   outcome->place.line);
  else
    wf_text_markup(page,
                   "<p class=\"quiet\">Compile with <code>" WF_LINES_FLAG "</code> to see the source.</p>\n");
  add_coverage(page, outcome);
  WF_EACH (finding, outcome->findings) add_finding(page, report, sources, finding);
  wf_add_picture(page, &outcome->footprint);
  wf_text_markup(page, "</details>\n");
}

const char *wf_report_html(const wf_report *report) {
  wf_text page = {.arena = report->arena};
  wf_sources sources = {0};
  add_head(&page, report);
  add_counts(&page, report);
  if (!report->outcomes->count) wf_text_markup(&page, "<p>This file has no kernels.</p>\n");
  for (size_t i = 0; i < WF_COUNT_OF(RESULTS); ++i)
    WF_EACH (outcome, *report->outcomes)
      if (wf_result_of(outcome) == RESULTS[i].result) add_kernel(&page, report, &sources, outcome);
  wf_text_markup(&page, "</body></html>\n");
  return wf_valid_utf8(report->arena, page.bytes);
}
