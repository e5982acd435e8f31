#include "dynamic/record.h"

#include "bridge/globals.h"
#include "ir/llvm.h"

enum { IMAGE_ALIGNMENT = 8 };

bool wf_write_record(wf_arena *arena, LLVMValueRef kernel, unsigned architecture,
                     const wf_need_steps *steps) {
  LLVMModuleRef module = LLVMGetGlobalParent(kernel);
  size_t length = 0;
  const char *symbol = LLVMGetValueName2(kernel, &length);
  const char *name = wf_format(arena, WARPFENCE_NEED_PREFIX "%s", symbol);
  if (LLVMGetNamedGlobal(module, name)) return false;

  size_t step_bytes = steps->count * sizeof *steps->at,
         size = sizeof(warpfence_need) + step_bytes + length + 1;
  warpfence_need *need = wf_alloc(arena, size);
  *need = (warpfence_need){WARPFENCE_NEED_MAGIC, 0, (uint32_t)size, architecture, steps->count};
  memcpy(need + 1, steps->at, step_bytes);
  memcpy((char *)(need + 1) + step_bytes, symbol, length);
  need->checksum = warpfence_detail_checksum(need);

  LLVMValueRef bytes =
      LLVMConstStringInContext2(LLVMGetModuleContext(module), (const char *)need, size, true);
  LLVMValueRef record = LLVMAddGlobalInAddressSpace(module, LLVMTypeOf(bytes), name, WF_ADDRSPACE_GLOBAL);
  LLVMSetInitializer(record, bytes);
  LLVMSetGlobalConstant(record, true);
  // Weak, since several files may instantiate one kernel template.
  LLVMSetLinkage(record, LLVMWeakODRLinkage);
  LLVMSetAlignment(record, _Alignof(warpfence_need));
  wf_keep_in_object_file(record);
  return true;
}

static bool is_known(const wf_records *records, const warpfence_need *need) {
  WF_EACH (other, *records)
    if ((*other)->size == need->size && !memcmp(*other, need, need->size)) return true;
  return false;
}

static void read_record_at(wf_arena *arena, const char *bytes, size_t left, wf_records *records) {
  warpfence_need header;
  memcpy(&header, bytes, sizeof header);
  if (header.magic != WARPFENCE_NEED_MAGIC || header.size > left) return;
  const warpfence_need *need = wf_copy(arena, bytes, header.size);
  if (warpfence_need_is_valid(need, header.size) && !is_known(records, need)) WF_PUSH(arena, *records, need);
}

// Both containers align their images and both keep a constant's alignment, so nothing else need be parsed.
// A compressed image starts with other bytes than its ELF header.
static bool read_container(wf_arena *arena, const char *bytes, size_t size, wf_records *records) {
  static const char ELF[] = {0x7F, 'E', 'L', 'F'};
  bool readable = false;
  for (size_t at = 0; at + sizeof(warpfence_need) <= size; at += IMAGE_ALIGNMENT) {
    readable |= !memcmp(bytes + at, ELF, sizeof ELF);
    if (readable) read_record_at(arena, bytes + at, size - at, records);
  }
  return readable;
}

bool wf_read_records(wf_arena *arena, LLVMModuleRef host, wf_records *records) {
  bool readable = false;
  for (LLVMValueRef global = LLVMGetFirstGlobal(host); global; global = LLVMGetNextGlobal(global)) {
    const char *section = LLVMGetSection(global);
    LLVMValueRef data = LLVMGetInitializer(global);
    if (!section || !data || !LLVMIsAConstantDataArray(data) || !LLVMIsConstantString(data)) continue;
    if (strcmp(section, ".nv_fatbin") != 0 && strcmp(section, ".llvm.offloading") != 0) continue;
    size_t size = 0;
    const char *bytes = LLVMGetAsString(data, &size);
    readable |= read_container(arena, bytes, size, records);
  }
  return readable;
}
