#include "core/atomic_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include "core/fail.h"

namespace lesto {

namespace fs = std::filesystem;

class AtomicFolder::Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  ~Descriptor() { ::close(number_); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  operator int() const { return number_; }

 private:
  int number_;
};

template <class Call>
auto AtomicFolder::attempt(const Call& call) const {
  for (;;) {
    errno = fault_ ? fault_() : 0;
    if (const auto result = errno == 0 ? call() : -1; result >= 0) return result;
    if (errno != EINTR) fail("cannot save {}: {}", destination_.string(), std::strerror(errno));
  }
}

AtomicFolder::AtomicFolder(const fs::path& destination, Fault fault) : fault_(std::move(fault)) {
  std::error_code error;
  destination_ = fs::weakly_canonical(fs::absolute(destination, error), error);
  if (!destination_.has_filename()) destination_ = destination_.parent_path();  // "name/"
  if (!error) fs::create_directories(destination_.parent_path(), error);
  if (error) fail("cannot save {}: {}", destination.string(), error.message());
  staging_ = destination_.parent_path() / fmt::format(".lesto-{:08x}", std::random_device()());
  attempt([&] { return ::mkdir(staging_.c_str(), 0777); });
  // An empty folder that was made for the model may have been made private.
  if (const fs::file_status made = fs::status(destination_, error); fs::is_directory(made)) {
    fs::permissions(staging_, made.permissions() | fs::perms::owner_all, error);
  }
}

AtomicFolder::~AtomicFolder() {
  std::error_code ignored;
  if (!staging_.empty()) fs::remove_all(staging_, ignored);
}

void AtomicFolder::probe(const fs::path& destination) {
  if (destination.empty()) fail("the model's folder needs a name");
  AtomicFolder folder(destination);
  std::error_code error;
  if (fs::exists(folder.destination_, error) &&
      !(fs::is_directory(folder.destination_, error) && fs::is_empty(folder.destination_, error))) {
    fail("{} already exists; remove it or choose another name", destination.string());
  }
  if (fs::equivalent(folder.destination_, ".", error)) {
    fail("saving would replace the working folder; name a new folder inside it");
  }
  folder.append("probe", "Is there room?");
  // Finds out whether an empty folder in the way can be replaced: a mount point cannot.
  if (fs::exists(folder.destination_)) {
    const fs::path aside = folder.staging_ / "aside";
    folder.attempt([&] { return ::rename(folder.destination_.c_str(), aside.c_str()); });
    folder.attempt([&] { return ::rename(aside.c_str(), folder.destination_.c_str()); });
  }
}

void AtomicFolder::append(std::string_view name, std::string_view bytes) {
  const fs::path path = staging_ / name;
  const Descriptor file(attempt(
      [&] { return ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666); }));
  while (!bytes.empty()) {
    bytes.remove_prefix(attempt([&] { return ::write(file, bytes.data(), bytes.size()); }));
  }
}

void AtomicFolder::sync(const fs::path& path) const {
  const Descriptor file(attempt([&] { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); }));
  attempt([&] { return ::fsync(file); });
}

void AtomicFolder::commit() {
  for (const fs::directory_entry& file : fs::directory_iterator(staging_)) sync(file);
  sync(staging_);
  const fs::path whole = std::exchange(staging_, {});
  try {
    attempt([&] { return ::rename(whole.c_str(), destination_.c_str()); });
  } catch (const Error& error) {
    fail("{}; the finished files are in {}", error.what(), whole.string());
  }
  sync(destination_.parent_path());
}

}  // namespace lesto
