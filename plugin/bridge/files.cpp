#include "bridge/files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;

namespace {

const char *keep(wf_arena *Arena, StringRef Text) { return wf_copy_string(Arena, Text.data(), Text.size()); }

} // namespace

const char *wf_absolute_path(wf_arena *arena, const char *folder, const char *file) {
  SmallString<256> Path(file);
  if (folder) sys::path::make_absolute(folder, Path);
  (void)static_cast<bool>(sys::fs::make_absolute(Path)); // With no working directory it stays relative.
  SmallString<256> Real;
  if (!sys::fs::real_path(Path, Real)) return keep(arena, Real);
  sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  return keep(arena, Path);
}

const char *wf_read_file(wf_arena *arena, const char *path, uint64_t limit, size_t *size) {
  sys::fs::file_status Status;
  if (sys::fs::status(path, Status) || !sys::fs::is_regular_file(Status) || Status.getSize() > limit)
    return nullptr;
  // As a stream, since the files of /proc claim to be empty.
  const auto Buffer = MemoryBuffer::getFileAsStream(path);
  if (!Buffer) return nullptr;
  *size = (*Buffer)->getBufferSize();
  return keep(arena, (*Buffer)->getBuffer());
}

const char *wf_write_file(wf_arena *arena, const char *path, const char *text) {
  if (const std::error_code Failure = sys::fs::create_directories(sys::path::parent_path(path)))
    return keep(arena, Failure.message());
  // Not writeToOutput: it reads a '%' anywhere in the path as a place for a random digit.
  SmallString<256> Temporary;
  sys::fs::createUniquePath(".%%%%%%%%%%%%.tmp", Temporary, /*MakeAbsolute=*/false);
  Temporary.insert(Temporary.begin(), path, path + std::strlen(path));

  std::error_code Failure;
  raw_fd_ostream Stream(Temporary, Failure, sys::fs::CD_CreateNew);
  if (Failure) return keep(arena, Failure.message());
  Stream << text;
  Stream.close();
  Failure = Stream.has_error() ? Stream.error() : sys::fs::rename(Temporary, path);
  Stream.clear_error();
  if (!Failure) return nullptr;
  (void)std::remove(Temporary.c_str());
  return keep(arena, Failure.message());
}

const char *wf_valid_utf8(wf_arena *arena, const char *text) {
  return json::isUTF8(text) ? text : keep(arena, json::fixUTF8(text));
}

uint64_t wf_hash_bytes(const char *bytes, size_t size) { return xxh3_64bits(StringRef(bytes, size)); }
