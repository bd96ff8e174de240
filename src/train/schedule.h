#pragma once

#include <algorithm>
#include <cstdint>

#include "core/index.h"

namespace lesto::training {

// How long a run is, in the unit that its user chose.
struct Budget {
  enum class Unit : std::uint8_t { steps, pairs, seconds };

  Unit unit = Unit::steps;
  double total = 0;

  // The share that is spent.
  double spent(Index steps, Index pairs, double seconds) const {
    if (unit == Unit::seconds) return seconds / total;
    return static_cast<double>(unit == Unit::steps ? steps : pairs) / total;
  }
};

// The share of the peak learning rate for step `step`, counted from 1, whose middle lies `spent` of
// the way through the run: a straight rise over the first eighth or 4000 steps, and from the first
// eighth on a straight fall to zero.
inline double rate_share(Index step, double spent) {
  constexpr double kWarmShare = 0.125;
  constexpr double kLongestWarmUp = 4000;
  const double rise = std::max(spent / kWarmShare, static_cast<double>(step) / kLongestWarmUp);
  const double fall = (1 - spent) / (1 - kWarmShare);
  return std::clamp(std::min(rise, fall), 0.0, 1.0);
}

}  // namespace lesto::training
