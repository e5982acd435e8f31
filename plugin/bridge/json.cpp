#include "bridge/json.h"

#include <llvm/Support/JSON.h>

using namespace llvm;

struct wf_json {
  struct Scope {
    bool IsObject, HasKey;
  };

  std::string Text;
  raw_string_ostream Stream{Text};
  json::OStream Writer{Stream, /*IndentSize=*/2};
  SmallVector<Scope> Open;

  void begin(const char *Key, bool IsObject) {
    if (Key) Writer.attributeBegin(Key);
    IsObject ? Writer.objectBegin() : Writer.arrayBegin();
    Open.push_back({IsObject, Key != nullptr});
  }

  void value(const char *Key, const json::Value &Value) {
    Key ? Writer.attribute(Key, Value) : Writer.value(Value);
  }
};

wf_json *wf_json_create() { return new wf_json; }

const char *wf_json_finish(wf_json *json, wf_arena *arena) {
  const char *Text = wf_format(arena, "%s\n", json->Text.c_str());
  delete json;
  return Text;
}

void wf_json_object(wf_json *json, const char *key) { json->begin(key, true); }
void wf_json_array(wf_json *json, const char *key) { json->begin(key, false); }

void wf_json_end(wf_json *json, unsigned levels) {
  while (levels--) {
    const wf_json::Scope Scope = json->Open.pop_back_val();
    Scope.IsObject ? json->Writer.objectEnd() : json->Writer.arrayEnd();
    if (Scope.HasKey) json->Writer.attributeEnd();
  }
}

void wf_json_string(wf_json *json, const char *key, const char *value) {
  if (!value)
    json->value(key, nullptr);
  else
    json->value(key, json::isUTF8(value) ? value : json::fixUTF8(value));
}

void wf_json_number(wf_json *json, const char *key, uint64_t value) { json->value(key, value); }
void wf_json_bool(wf_json *json, const char *key, bool value) { json->value(key, value); }
