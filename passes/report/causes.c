// Two findings have one cause if the same edit mends both, or if they stand at the same places in two
// kernels, as in the instances of a template.
#include "report/causes.h"

#include "bridge/files.h"
#include "report/report.h"
#include "support/map.h"
#include "support/math.h"

static uint64_t mix_text(uint64_t key, const char *text) {
  return text ? wf_mix2(key, wf_hash_bytes(text, strlen(text))) : key;
}

static uint64_t mix_place(uint64_t key, const wf_place *place) {
  const wf_place *users = wf_users_place(place);
  key = wf_mix2(mix_text(key, place->file), wf_mix2(place->line, place->column));
  return users == place ? key : mix_place(key, users);
}

static uint64_t key_of_edits(const wf_fix *fix) {
  uint64_t key = 0, last = 0;
  WF_EACH (edit, fix->edits) {
    uint64_t gap = mix_text(edit->offset, edit->file);
    if (gap != last) key = wf_mix2(key, gap);
    last = gap;
  }
  return key;
}

static uint64_t key_of_places(const wf_outcome *outcome, const wf_finding *finding) {
  const wf_place *place = wf_finding_place(outcome, finding);
  if (!place->line) return (uintptr_t)finding;
  uint64_t key = mix_place(mix_place(wf_mix2(finding->rule, finding->status), place), &finding->first.place);
  // A hazard's threads and offsets differ between instances, and so does a size.
  bool is_told_by_places = finding->first.thread || finding->rule == WF_RULE_DYNAMIC_SIZE;
  return is_told_by_places ? key : mix_text(key, finding->message);
}

static bool is_wider(const wf_finding *a, const wf_finding *b) {
  return a->fix && b->fix && a->fix->width > b->fix->width;
}

wf_causes wf_find_causes(wf_arena *arena, const wf_outcomes *outcomes) {
  wf_causes causes = {0};
  wf_map numbers = {0}; // of causes, plus one
  WF_EACH (outcome, *outcomes) {
    wf_map repeats = {0};
    WF_EACH (finding, outcome->findings) {
      uint64_t key = key_of_places(outcome, finding);
      key = wf_mix2(key, (*wf_map_slot(arena, &repeats, key >> 1))++);
      if (finding->status == WF_STATUS_UNSAFE && finding->fix) key = key_of_edits(finding->fix);
      uint64_t *number = wf_map_slot(arena, &numbers, key >> 1);
      wf_symptom symptom = {outcome, finding};
      if (!causes.count || !*number) {
        WF_PUSH(arena, causes, (wf_cause){.main = symptom});
        *number = causes.count;
        continue;
      }
      wf_cause *cause = &causes.at[*number - 1];
      bool takes_over = is_wider(finding, cause->main.finding);
      WF_PUSH(arena, cause->others, takes_over ? cause->main : symptom);
      if (takes_over) cause->main = symptom;
    }
  }
  return causes;
}
