#include "race.h"

#include <cmath>

#include "core/stopwatch.h"
#include "devices/devices.h"

namespace lesto::cli {

std::vector<double> race(const std::vector<std::function<void()>>& runners, double seconds) {
  constexpr double kSampleSeconds = 1e-3;
  constexpr int kLeastRounds = 5;
  std::vector<double> best(runners.size(), INFINITY);
  const Stopwatch total;
  for (int round = 0; round < kLeastRounds || total.seconds() < seconds; ++round) {
    for (std::size_t i = 0; i < runners.size(); ++i) {
      const double calls = std::floor(kSampleSeconds / best[i]) + 1;
      const Stopwatch watch;
      for (int call = 0; call < calls; ++call) runners[i]();
      best[i] = std::min(best[i], watch.seconds() / calls);
    }
  }
  return best;
}

Results::Results(bool json, int threads, std::string_view unit) : as_json_(json) {
  const std::string device = open_device({.threads = threads}).backend->description();
  json_ = {{"device", device}, {"unit", unit}, {"rows", Json::array()}};
  if (!as_json_) output_.write(fmt::format("{}\n{}\n\n", device, unit));
}

void Results::add(const Json& row) {
  std::string header;
  std::string line;
  for (const auto& item : row.items()) {
    const Json& value = item.value();
    if (value.is_string()) {
      header += fmt::format("{:<26}", item.key());
      line += fmt::format("{:<26}", value.get<std::string>());
    } else {
      header += fmt::format("{:>14}", item.key());
      line += value.is_null() ? fmt::format("{:>14}", "-")
                              : fmt::format("{:14.2f}", value.get<double>());
    }
  }
  if (!as_json_) output_.write((json_["rows"].empty() ? header + '\n' : "") + line + '\n');
  json_["rows"].push_back(row);
}

void Results::finish() {
  if (as_json_) output_.write_json(json_);
}

}  // namespace lesto::cli
