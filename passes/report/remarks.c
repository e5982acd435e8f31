#include "report/remarks.h"

#include "bridge/diagnostics.h"
#include "import/source.h"
#include "report/causes.h"
#include "report/report.h"

enum { MAX_OTHER_HAZARDS = 3 };

static wf_severity severity_of(wf_status status) {
  switch (status) {
  case WF_STATUS_UNSAFE: return WF_SEVERITY_WARNING;
  case WF_STATUS_INCOMPLETE: return WF_SEVERITY_MISSED;
  case WF_STATUS_ERROR: return WF_SEVERITY_ERROR;
  default: return WF_SEVERITY_REMARK;
  }
}

static const wf_place *place_of(const wf_symptom *symptom) {
  return wf_users_place(wf_finding_place(symptom->outcome, symptom->finding));
}

// The launch that showed a hazard, or null. A launch in the file comes before one of another origin.
static const wf_checked_launch *launch_of(const wf_symptom *symptom) {
  const wf_checked_launch *found = NULL;
  WF_EACH (launch, symptom->outcome->launches) {
    bool matches = memcmp(launch->block, symptom->finding->block, sizeof launch->block) == 0;
    if (matches && (!found || (launch->place.line && !found->place.line))) found = launch;
  }
  return found;
}

static unsigned count_other_kernels(const wf_cause *cause) {
  unsigned count = 0;
  const wf_outcome *last = NULL;
  WF_EACH (other, cause->others) {
    count += other->outcome != cause->main.outcome && other->outcome != last;
    last = other->outcome;
  }
  return count;
}

// " (in kernel 'scan' and 3 more; block of 64, from the launch at scan.cu:40)"
static const char *context_of(wf_arena *arena, const wf_cause *cause) {
  const wf_finding *finding = cause->main.finding;
  unsigned others = count_other_kernels(cause);
  const char *more = others ? wf_format(arena, " and %u more", others) : "";
  if (finding->rule == WF_RULE_DYNAMIC_SIZE || finding->rule == WF_RULE_LAYOUT)
    return others ? wf_format(arena, " (the report has %u more instance%s)", others, others == 1 ? "" : "s")
                  : "";
  const char *text =
      wf_format(arena, "in kernel '%s'%s", wf_short_name(arena, cause->main.outcome->symbol), more);
  const wf_checked_launch *launch = launch_of(&cause->main);
  if (finding->block[0])
    text = wf_format(arena, "%s; block of %s", text, wf_shape_text(arena, finding->block));
  if (launch) text = wf_format(arena, "%s, %s", text, wf_origin_text(arena, launch));
  return wf_format(arena, " (%s)", text);
}

static void note(wf_arena *arena, const wf_place *place, const char *text) {
  wf_observer_note(wf_position_of(arena, place), text, NULL, 0);
}

// From the user's line `from` down to the access.
static void note_calls(wf_arena *arena, const wf_place *place, const wf_place *from, const char *access) {
  if (place == from) return;
  if (place->caller != from)
    note_calls(arena, place->caller, from,
               wf_format(arena, "'%s' is called", wf_short_name(arena, place->function)));
  note(arena, place, wf_format(arena, "in '%s', %s here", wf_short_name(arena, place->function), access));
}

// A position in a helper says little without the calls that lead there from the kernel.
static void note_callers(wf_arena *arena, const wf_place *place) {
  for (; place->caller; place = place->caller)
    note(arena, place->caller,
         wf_format(arena, "'%s' is called here", wf_short_name(arena, place->function)));
}

static bool is_same_place(const wf_place *a, const wf_place *b) {
  if (!a || !b) return a == b;
  return a->location == b->location && is_same_place(a->caller, b->caller);
}

static void note_accesses(wf_arena *arena, const wf_finding *finding) {
  const wf_place *second = &finding->second.place, *first = &finding->first.place;
  bool has_two = first->line && !is_same_place(first, second), is_race = !wf_is_misuse(finding->rule);
  const char *other = is_race ? "the earlier access" : "the other operation";
  note_calls(arena, second, wf_users_place(second), has_two && is_race ? "the later access is" : "it is");
  note_callers(arena, wf_users_place(second));
  if (!has_two) return;
  const wf_place *users = wf_users_place(first);
  const char *who = finding->first.thread ? wf_format(arena, ", by %s,", finding->first.thread) : "";
  note(arena, users, wf_format(arena, "%s%s is %s", other, who, users == first ? "here" : "in this call"));
  note_calls(arena, first, users, wf_format(arena, "%s is", other));
  if (!is_same_place(users->caller, wf_users_place(second)->caller)) note_callers(arena, users);
}

static void note_fix(wf_arena *arena, const wf_fix *fix) {
  wf_insertion_hint *hints = WF_NEW_ARRAY(arena, wf_insertion_hint, fix->edits.count);
  for (uint32_t i = 0; i < fix->edits.count; ++i)
    hints[i] = (wf_insertion_hint){fix->edits.at[i].file, fix->edits.at[i].offset,
                                   wf_spaced_edit(arena, &fix->edits.at[i])};
  const wf_edit *main = fix->edits.at + (fix->edits.at[0].kind == WF_EDIT_OPEN);
  wf_observer_note((wf_source_position){main->file, main->line, main->column}, fix->summary, hints,
                   fix->edits.count);
}

static void add_notes(wf_arena *arena, const wf_cause *cause) {
  const wf_finding *finding = cause->main.finding;
  if (finding->second.place.line) note_accesses(arena, finding);
  const wf_checked_launch *launch = launch_of(&cause->main);
  if (launch) note(arena, &launch->place, "the kernel is launched here");
  if (finding->fix) note_fix(arena, finding->fix);
  unsigned told = 0;
  WF_EACH (other, cause->others)
    if (other->outcome == cause->main.outcome && told++ < MAX_OTHER_HAZARDS)
      note(arena, place_of(other),
           wf_format(arena, "that also mends a %s hazard on '%s' here", wf_rule_name(other->finding->rule),
                     other->finding->variable));
}

// A library's own kernel has no line of the user's, except where it is launched.
static wf_source_position position_of_warning(wf_arena *arena, const wf_symptom *symptom) {
  wf_source_position position = wf_position_of(arena, place_of(symptom));
  WF_EACH (launch, symptom->outcome->launches)
    if (launch->place.line && wf_is_in_system_header(position))
      position = wf_position_of(arena, &launch->place);
  return position;
}

static void record(const wf_symptom *symptom, const char *text) {
  const wf_finding *finding = symptom->finding;
  wf_record_diagnostic(symptom->outcome->kernel, place_of(symptom)->location, severity_of(finding->status),
                       wf_rule_name(finding->rule), text);
}

static void emit(wf_arena *arena, const wf_cause *cause) {
  const wf_outcome *outcome = cause->main.outcome;
  const wf_finding *finding = cause->main.finding;
  const wf_place *place = place_of(&cause->main);
  const char *hint = place->line ? "" : " (compile with " WF_LINES_FLAG " to see source lines)";
  const char *text = wf_format(arena, "warpfence: %s%s%s", finding->message, context_of(arena, cause), hint);
  wf_severity severity = severity_of(finding->status);
  bool is_shown = true;
  if (severity == WF_SEVERITY_WARNING && wf_is_observing()) {
    record(&cause->main, text);
    is_shown = wf_observer_warn(outcome->symbol, position_of_warning(arena, &cause->main), text);
  } else {
    wf_diagnose(outcome->kernel, place->location, severity, wf_rule_name(finding->rule), text);
    is_shown = severity == WF_SEVERITY_ERROR || wf_shows_remarks(outcome->kernel, severity);
  }
  if (is_shown && wf_is_observing()) add_notes(arena, cause);
  WF_EACH (other, cause->others) record(other, wf_format(arena, "warpfence: %s", other->finding->message));
}

void wf_emit_remarks(wf_arena *arena, const wf_outcomes *outcomes) {
  wf_causes causes = wf_find_causes(arena, outcomes);
  WF_EACH (cause, causes) emit(arena, cause);
  WF_EACH (outcome, *outcomes) {
    if (wf_outcome_assurance(outcome) != WF_ASSURANCE_SAMPLED || !outcome->unproved) continue;
    wf_diagnose(
        outcome->kernel, NULL, WF_SEVERITY_UNPROVED, "not-proved",
        wf_format(arena, "warpfence: %s is sampled and not proved: %s", outcome->name, outcome->unproved));
  }
}
