#include "output.h"

#include <cerrno>
#include <cstring>

#include "core/fail.h"

namespace lesto::cli {
namespace {

std::string cell(const Timing& timing) {
  if (timing.mean_ms == 0) return fmt::format("{:>10}{:9}", "-", "");
  return fmt::format("{:10.2f} ±{:7.2f}", timing.mean_ms, timing.deviation_ms);
}

}  // namespace

Output::Output(const std::string& path)
    : name_(path == "-" ? "standard output" : path),
      file_(path == "-" ? stdout : std::fopen(path.c_str(), "wb")) {
  if (file_ == nullptr) fail_with_errno();
}

Output::~Output() {
  if (file_ != stdout) std::fclose(file_);
}

void Output::fail_with_errno() const { fail("cannot write {}: {}", name_, std::strerror(errno)); }

void Output::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_) != text.size() || std::fflush(file_) != 0) {
    fail_with_errno();
  }
}

void tell(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

std::string profile_table(const Profile& profile) {
  std::string table = fmt::format("{:<12}{:>10}{:>19}{:>19}{:>17}\n", "ms a step", "forward",
                                  "backward", "both", "share");
  const auto add_row = [&](const PartTiming& part) {
    table +=
        fmt::format("{:<12}{}{}{}{:7.1f}%\n", part.name, cell(part.forward), cell(part.backward),
                    cell(part.total), 100 * part.total.mean_ms / profile.step.total.mean_ms);
  };
  for (const PartTiming& part : profile.parts) add_row(part);
  add_row(profile.step);
  return table + "Mean ± deviation, without the fastest and the slowest tenth of the steps.\n";
}

}  // namespace lesto::cli
