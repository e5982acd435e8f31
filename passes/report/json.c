// The JSON report. docs/report.schema.json is its contract: within a format version, members are only added.
#include "bridge/json.h"
#include "import/source.h"
#include "report/formats.h"
#include "support/math.h"

enum { FORMAT_VERSION = 1 };

static void write_null(wf_json *json, const char *key) { wf_json_string(json, key, NULL); }

static void write_unless_zero(wf_json *json, const char *key, uint64_t value) {
  if (value)
    wf_json_number(json, key, value);
  else
    write_null(json, key);
}

static void write_place(wf_json *json, const wf_report *report, const wf_place *place) {
  if (!place->line) {
    write_null(json, "location");
    return;
  }
  wf_json_object(json, "location");
  wf_json_string(json, "file", wf_place_path(report, place));
  wf_json_number(json, "line", place->line);
  write_unless_zero(json, "column", place->column);
  wf_json_end(json, 1);
}

static void write_shape(wf_json *json, const char *key, const unsigned shape[3]) {
  wf_json_array(json, key);
  for (unsigned axis = 0; axis < 3; ++axis) wf_json_number(json, NULL, WF_MAX(shape[axis], 1));
  wf_json_end(json, 1);
}

static void write_calls(wf_json *json, const wf_report *report, const wf_place *place) {
  if (place->caller) write_calls(json, report, place->caller);
  if (!place->function) return;
  wf_json_object(json, NULL);
  wf_json_string(json, "function", wf_short_name(report->arena, place->function));
  write_place(json, report, place);
  wf_json_end(json, 1);
}

static void write_access(wf_json *json, const wf_report *report, const char *key, const wf_party *party) {
  if (!party->thread && !party->place.line) {
    write_null(json, key);
    return;
  }
  wf_json_object(json, key);
  wf_json_string(json, "thread", party->thread);
  write_place(json, report, &party->place);
  wf_json_array(json, "calls");
  write_calls(json, report, &party->place);
  wf_json_end(json, 2);
}

static void write_repair(wf_json *json, const wf_report *report, const wf_finding *finding) {
  if (!finding->repair) {
    write_null(json, "repair");
    return;
  }
  wf_json_object(json, "repair");
  wf_json_string(json, "inserted", finding->repair);
  write_place(json, report, &finding->repair_place);
  wf_json_end(json, 1);
}

static void write_fix(wf_json *json, const wf_fix *fix) {
  if (!fix) {
    write_null(json, "fix");
    return;
  }
  wf_json_object(json, "fix");
  wf_json_string(json, "summary", fix->summary);
  wf_json_array(json, "edits");
  WF_EACH (edit, fix->edits) {
    wf_json_object(json, NULL);
    wf_json_string(json, "file", edit->file);
    wf_json_number(json, "offset", edit->offset);
    wf_json_number(json, "line", edit->line);
    wf_json_number(json, "column", edit->column);
    wf_json_string(json, "kind", wf_edit_kind_name(edit->kind));
    wf_json_string(json, "text", edit->text);
    wf_json_end(json, 1);
  }
  wf_json_end(json, 2);
}

static void write_finding(wf_json *json, const wf_report *report, const wf_finding *finding) {
  wf_json_object(json, NULL);
  wf_json_string(json, "rule", wf_rule_name(finding->rule));
  wf_json_string(json, "status", wf_status_name(finding->status));
  wf_json_string(json, "message", finding->message);
  wf_json_string(json, "variable", finding->variable);
  write_access(json, report, "first", &finding->first);
  write_access(json, report, "second", &finding->second);
  if (finding->block[0])
    write_shape(json, "block", finding->block);
  else
    write_null(json, "block");
  write_repair(json, report, finding);
  write_fix(json, finding->fix);
  wf_json_string(json, "no_fix", finding->no_fix);
  wf_json_end(json, 1);
}

static void write_buffer(wf_json *json, const wf_buffer *buffer) {
  wf_json_object(json, NULL);
  wf_json_string(json, "name", buffer->name);
  wf_json_number(json, "size", buffer->size);
  wf_json_number(json, "alignment", buffer->alignment);
  wf_json_number(json, "offset_before", buffer->offset_before);
  wf_json_number(json, "offset_after", buffer->offset_after);
  wf_json_array(json, "live");
  WF_EACH (span, buffer->live) {
    wf_json_object(json, NULL);
    wf_json_number(json, "begin", span->begin);
    wf_json_number(json, "end", span->end);
    wf_json_end(json, 1);
  }
  wf_json_end(json, 2);
}

static void write_footprint(wf_json *json, const wf_footprint *footprint) {
  if (!footprint->buffers.count && !footprint->dynamic_need) {
    write_null(json, "shared_memory");
    return;
  }
  wf_json_object(json, "shared_memory");
  wf_json_number(json, "bytes_before", footprint->bytes_before);
  wf_json_number(json, "bytes_after", footprint->bytes_after);
  write_unless_zero(json, "blocks_per_sm_before", footprint->blocks_before);
  write_unless_zero(json, "blocks_per_sm_after", footprint->blocks_after);
  wf_json_string(json, "dynamic_need", footprint->dynamic_need);
  wf_json_number(json, "steps", footprint->steps);
  wf_json_array(json, "buffers");
  WF_EACH (buffer, footprint->buffers) write_buffer(json, buffer);
  wf_json_end(json, 2);
}

void wf_write_coverage(wf_json *json, const wf_report *report, const wf_outcome *outcome) {
  wf_json_string(json, "assurance", wf_assurance_name(wf_outcome_assurance(outcome)));
  wf_json_string(json, "unproved",
                 wf_outcome_assurance(outcome) == WF_ASSURANCE_SAMPLED ? outcome->unproved : NULL);
  wf_json_array(json, "launches");
  WF_EACH (launch, outcome->launches) {
    wf_json_object(json, NULL);
    write_shape(json, "block", launch->block);
    write_shape(json, "cluster", launch->cluster);
    wf_json_string(json, "origin", wf_origin_name(launch->origin));
    write_place(json, report, &launch->place);
    wf_json_end(json, 1);
  }
  wf_json_end(json, 1);
}

static void write_meetings(wf_json *json, const wf_report *report, const wf_outcome *outcome) {
  if (!outcome->lists_meetings) {
    write_null(json, "barriers");
    return;
  }
  wf_json_array(json, "barriers");
  WF_EACH (meeting, outcome->meetings) {
    wf_json_object(json, NULL);
    write_place(json, report, &meeting->place);
    wf_json_bool(json, "in_callee", meeting->place.caller != NULL);
    wf_json_bool(json, "proved", meeting->is_proved);
    wf_json_end(json, 1);
  }
  wf_json_end(json, 1);
}

static void write_kernel(wf_json *json, const wf_report *report, const wf_outcome *outcome) {
  wf_json_object(json, NULL);
  wf_json_string(json, "name", outcome->name);
  wf_json_string(json, "symbol", outcome->symbol);
  wf_json_string(json, "verdict", wf_result_name(wf_result_of(outcome)));
  wf_json_bool(json, "empty", outcome->is_empty);
  write_place(json, report, &outcome->place);
  wf_write_coverage(json, report, outcome);
  wf_json_array(json, "findings");
  WF_EACH (finding, outcome->findings) write_finding(json, report, finding);
  wf_json_end(json, 1);
  write_meetings(json, report, outcome);
  write_footprint(json, &outcome->footprint);
  wf_json_end(json, 1);
}

const char *wf_report_json(const wf_report *report) {
  wf_json *json = wf_json_create();
  wf_json_object(json, NULL);
  wf_json_string(json, "format", "warpfence-report");
  wf_json_number(json, "version", FORMAT_VERSION);
  wf_json_string(json, "tool_version", WF_VERSION);
  wf_json_string(json, "source", report->source);
  wf_json_string(json, "architecture", report->architecture);

  wf_json_object(json, "options");
  wf_json_string(json, "mode", wf_mode_name(report->options->mode));
  wf_json_string(json, "layout", wf_layout_mode_name(report->options->layout));
  wf_json_bool(json, "strict", report->options->strict);
  wf_json_end(json, 1);

  wf_json_object(json, "summary");
  for (unsigned result = 0; result < WF_RESULT_COUNT; ++result)
    wf_json_number(json, wf_result_name(result), wf_count_results(report, result));
  wf_json_end(json, 1);

  wf_json_array(json, "kernels");
  WF_EACH (outcome, *report->outcomes) write_kernel(json, report, outcome);
  wf_json_end(json, 2);
  return wf_json_finish(json, report->arena);
}
