// The SARIF 2.1.0 report: one run, with a result for each finding.
#include "bridge/json.h"
#include "import/source.h"
#include "report/formats.h"
#include "report/text.h"

static const char *level_of(wf_status status) {
  if (status == WF_STATUS_ERROR) return "error";
  return status == WF_STATUS_UNSAFE ? "warning" : "note";
}

static bool is_unreserved(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || strchr("-._~/", c);
}

static const char *file_uri(wf_arena *arena, const char *path) {
  wf_text uri = {.arena = arena};
  wf_text_add(&uri, *path == '/' ? "file://" : "");
  for (; *path; ++path) {
    if (is_unreserved(*path))
      wf_text_add_bytes(&uri, path, 1);
    else
      wf_text_add(&uri, wf_format(arena, "%%%02X", (unsigned char)*path));
  }
  return uri.bytes;
}

// Viewers read [text](target) in a plain message as a link, and {0} as a place for an argument.
static void write_message(wf_json *json, wf_arena *arena, const char *key, const char *message) {
  wf_text text = {.arena = arena};
  wf_text_add(&text, "");
  for (; *message; ++message) {
    wf_text_add_bytes(&text, message, 1);
    if (*message == '{' || *message == '}') wf_text_add_bytes(&text, message, 1);
    if (*message == ']' && message[1] == '(') wf_text_add(&text, " ");
  }
  wf_json_object(json, key);
  wf_json_string(json, "text", text.bytes);
  wf_json_end(json, 1);
}

static void write_physical_location(wf_json *json, const wf_report *report, const wf_place *place) {
  wf_json_object(json, "physicalLocation");
  wf_json_object(json, "artifactLocation");
  wf_json_string(json, "uri", file_uri(report->arena, wf_place_path(report, place)));
  wf_json_end(json, 1);
  if (place->line) {
    wf_json_object(json, "region");
    wf_json_number(json, "startLine", place->line);
    if (place->column) wf_json_number(json, "startColumn", place->column);
    wf_json_end(json, 1);
  }
  wf_json_end(json, 1);
}

static void write_location(wf_json *json, const wf_report *report, const wf_outcome *outcome,
                           const wf_finding *finding) {
  wf_json_array(json, "locations");
  wf_json_object(json, NULL);
  write_physical_location(json, report, wf_users_place(wf_finding_place(outcome, finding)));
  wf_json_array(json, "logicalLocations");
  wf_json_object(json, NULL);
  wf_json_string(json, "kind", "function");
  wf_json_string(json, "fullyQualifiedName", outcome->name);
  wf_json_string(json, "decoratedName", outcome->symbol);
  wf_json_end(json, 4);
}

static void write_related_location(wf_json *json, const wf_report *report, unsigned id, const wf_place *place,
                                   const char *label, const char *detail) {
  if (!place->line) return;
  wf_json_object(json, NULL);
  wf_json_number(json, "id", id);
  write_physical_location(json, report, place);
  write_message(json, report->arena, "message",
                detail ? wf_format(report->arena, "%s: %s", label, detail) : label);
  wf_json_end(json, 1);
}

static void write_steps(wf_json *json, const wf_report *report, const wf_place *place) {
  if (place->caller) write_steps(json, report, place->caller);
  wf_json_object(json, NULL);
  wf_json_object(json, "location");
  write_physical_location(json, report, place);
  write_message(json, report->arena, "message",
                wf_format(report->arena, "in %s", wf_short_name(report->arena, place->function)));
  wf_json_end(json, 2);
}

// The calls that lead to each access, as the flow of its thread.
static void write_code_flows(wf_json *json, const wf_report *report, const wf_finding *finding) {
  const wf_party *parties[] = {&finding->first, &finding->second};
  if (!finding->first.place.caller && !finding->second.place.caller) return;
  wf_json_array(json, "codeFlows");
  wf_json_object(json, NULL);
  wf_json_array(json, "threadFlows");
  for (size_t i = 0; i < WF_COUNT_OF(parties); ++i) {
    if (!parties[i]->place.function) continue;
    wf_json_object(json, NULL);
    wf_json_string(json, "id", i ? "later access" : "earlier access");
    wf_json_array(json, "locations");
    write_steps(json, report, &parties[i]->place);
    wf_json_end(json, 2);
  }
  wf_json_end(json, 3);
}

static void write_fix(wf_json *json, wf_arena *arena, const wf_fix *fix) {
  wf_json_array(json, "fixes");
  wf_json_object(json, NULL);
  write_message(json, arena, "description", fix->summary);
  wf_json_array(json, "artifactChanges");
  WF_EACH (edit, fix->edits) {
    if (edit == fix->edits.at || strcmp(edit[-1].file, edit->file) != 0) {
      wf_json_end(json, edit == fix->edits.at ? 0 : 2);
      wf_json_object(json, NULL);
      wf_json_object(json, "artifactLocation");
      wf_json_string(json, "uri", file_uri(arena, edit->file));
      wf_json_end(json, 1);
      wf_json_array(json, "replacements");
    }
    wf_json_object(json, NULL);
    wf_json_object(json, "deletedRegion");
    wf_json_number(json, "byteOffset", edit->offset);
    wf_json_number(json, "byteLength", 0);
    wf_json_end(json, 1);
    wf_json_object(json, "insertedContent");
    wf_json_string(json, "text", wf_spaced_edit(arena, edit));
    wf_json_end(json, 2);
  }
  wf_json_end(json, 5);
}

// A clean kernel has no result, so the run lists them all.
static void write_kernels(wf_json *json, const wf_report *report) {
  wf_json_array(json, "kernels");
  WF_EACH (outcome, *report->outcomes) {
    wf_json_object(json, NULL);
    wf_json_string(json, "name", outcome->name);
    wf_json_string(json, "symbol", outcome->symbol);
    wf_json_string(json, "verdict", wf_result_name(wf_result_of(outcome)));
    wf_write_coverage(json, report, outcome);
    wf_json_end(json, 1);
  }
  wf_json_end(json, 1);
}

static void write_result(wf_json *json, const wf_report *report, const wf_outcome *outcome,
                         const wf_finding *finding) {
  wf_json_object(json, NULL);
  wf_json_string(json, "ruleId", wf_rule_name(finding->rule));
  wf_json_number(json, "ruleIndex", finding->rule);
  wf_json_string(json, "level", level_of(finding->status));
  write_message(json, report->arena, "message", finding->message);
  write_location(json, report, outcome, finding);

  wf_json_array(json, "relatedLocations");
  write_related_location(json, report, 1, &finding->first.place,
                         wf_is_misuse(finding->rule) ? "other operation" : "earlier access",
                         finding->first.thread);
  if (finding->repair)
    write_related_location(json, report, 2, &finding->repair_place, "inserted", finding->repair);
  wf_json_end(json, 1);

  write_code_flows(json, report, finding);
  if (finding->fix) write_fix(json, report->arena, finding->fix);

  wf_json_object(json, "properties");
  wf_json_string(json, "status", wf_status_name(finding->status));
  wf_json_string(json, "assurance", wf_assurance_name(wf_outcome_assurance(outcome)));
  wf_json_end(json, 2);
}

static void write_tool(wf_json *json, wf_arena *arena) {
  wf_json_object(json, "tool");
  wf_json_object(json, "driver");
  wf_json_string(json, "name", "warpfence");
  wf_json_string(json, "semanticVersion", WF_VERSION);
  wf_json_array(json, "rules");
  for (wf_rule rule = 0; rule < WF_RULE_COUNT; ++rule) {
    wf_json_object(json, NULL);
    wf_json_string(json, "id", wf_rule_name(rule));
    write_message(json, arena, "shortDescription", wf_rule_summary(rule));
    wf_json_end(json, 1);
  }
  wf_json_end(json, 3);
}

const char *wf_report_sarif(const wf_report *report) {
  wf_json *json = wf_json_create();
  wf_json_object(json, NULL);
  wf_json_string(
      json, "$schema",
      "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json");
  wf_json_string(json, "version", "2.1.0");
  wf_json_array(json, "runs");
  wf_json_object(json, NULL);
  write_tool(json, report->arena);

  // Code-scanning services keep one run of a tool per category, which is the id up to its last slash.
  wf_json_object(json, "automationDetails");
  wf_json_string(json, "id", wf_format(report->arena, "warpfence/%s/", report->name));
  wf_json_end(json, 1);

  wf_json_object(json, "properties");
  wf_json_string(json, "architecture", report->architecture);
  for (unsigned result = 0; result < WF_RESULT_COUNT; ++result)
    wf_json_number(json, wf_result_name(result), wf_count_results(report, result));
  write_kernels(json, report);
  wf_json_end(json, 1);

  wf_json_array(json, "results");
  WF_EACH (outcome, *report->outcomes)
    WF_EACH (finding, outcome->findings) write_result(json, report, outcome, finding);
  wf_json_end(json, 4);
  return wf_json_finish(json, report->arena);
}
