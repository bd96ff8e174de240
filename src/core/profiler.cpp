#include "core/profiler.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace lesto {

Timing trimmed_timing(std::vector<double> seconds) {
  if (seconds.empty()) return {};
  std::ranges::sort(seconds);
  const std::size_t tenth = seconds.size() / 10;
  const auto kept = std::span(seconds).subspan(tenth, seconds.size() - 2 * tenth);
  const auto count = static_cast<double>(kept.size());
  const double mean = std::accumulate(kept.begin(), kept.end(), 0.0) / count;
  double squares = 0;
  for (const double x : kept) squares += (x - mean) * (x - mean);
  return {1e3 * mean, 1e3 * std::sqrt(squares / count)};
}

PartTiming Profiler::time_parts(std::string_view name, int first, int end) const {
  const auto timing = [&](int first_phase, int end_phase) {
    std::vector<double> seconds;
    for (const auto& step : steps_) {
      double& sum = seconds.emplace_back();
      for (int part = first; part < end; ++part) {
        for (int phase = first_phase; phase < end_phase; ++phase) sum += step[part][phase];
      }
    }
    return trimmed_timing(std::move(seconds));
  };
  return {name, timing(0, 1), timing(1, 2), timing(0, 2)};
}

Profile Profiler::summary() const {
  constexpr std::array<std::string_view, kParts> kNames{"embedding",   "dropout",   "norm",
                                                        "projections", "attention", "feed_forward",
                                                        "output",      "loss",      "optimizer"};
  Profile profile{.step = time_parts("step", 0, kParts)};
  for (int i = 0; i < kParts; ++i) profile.parts.push_back(time_parts(kNames[i], i, i + 1));
  return profile;
}

}  // namespace lesto
