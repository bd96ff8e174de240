// Preloaded into the program, this makes its writes, syncs and renames go wrong. With
// LESTO_FAULT="N once", the Nth finds the disk full; with "N on", so does every later one; with "N
// kill", the Nth ends the process. It says "fault" on standard error when it first strikes.
#include <dlfcn.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

bool strikes() {
  static char* mode = nullptr;
  static const long first = std::strtol(std::getenv("LESTO_FAULT"), &mode, 10);
  static long calls = 0;
  const std::string_view kind = mode;
  if (++calls < first || (calls > first && kind != " on")) return false;
  if (calls == first) std::fputs("fault\n", stderr);
  if (kind == " kill") std::raise(SIGKILL);
  errno = ENOSPC;
  return true;
}

template <class Result, class... Args>
Result real(const char* name, Args... args) {
  return reinterpret_cast<Result (*)(Args...)>(dlsym(RTLD_NEXT, name))(args...);
}

}  // namespace

// Under other names, so that they do not clash with the C library's declarations.
#pragma GCC visibility push(default)
long faulty_write(int file, const void* bytes, std::size_t count) asm("write");
int faulty_rename(const char* from, const char* to) asm("rename");
int faulty_sync(int file) asm("fsync");
#pragma GCC visibility pop

long faulty_write(int file, const void* bytes, std::size_t count) {
  return file > 2 && strikes() ? -1 : real<long>("write", file, bytes, count);
}

int faulty_rename(const char* from, const char* to) {
  return strikes() ? -1 : real<int>("rename", from, to);
}

// Hundreds of runs need not wait for a disk.
int faulty_sync(int /*file*/) { return strikes() ? -1 : 0; }
