#pragma once

#include <atomic>
#include <vector>

#include "cpu/context.h"
#include "cpu/memory.h"

namespace lesto::cpu {

// The items of a histogram whose bins are too many for private copies. They are sorted, a run at a
// time, into buckets of bins that fit L2; one task then owns each bucket and folds its items in
// order.
class Spill {
 public:
  static constexpr Index kRunItems = 32768;
  static constexpr Index kBucketBytes = 256 << 10;

  struct Item {
    std::int64_t bin;
    std::uint64_t payload;
  };

  // The value itself if that is one word, and otherwise where to find it.
  std::uint64_t payload(detail::Column values, Index position) const {
    if (!carries_values_) return position;
    return record_bytes_ == 8 ? values.get<std::uint32_t>(position)
                              : values.get<std::uint64_t>(position);
  }

  // For at most `items`, which come in `chunks` that each add whole runs and then one more.
  Spill(const detail::Reducer& reducer, Index items, Index chunks, Scratch& scratch);

  // Chunks may add at the same time.
  void add(Index chunk, std::span<const Item> items);
  void fold_into_bins(const Context& context) const;

 private:
  // A record is the u32 slot in its bucket, and then the payload in 4 or 8 bytes.
  struct Run {
    const std::byte* records;
    const std::uint32_t* starts;  // of each bucket, and the end
  };

  void fold_bucket(Index bucket, std::span<const Run> runs) const;

  const detail::Reducer& reducer_;
  const int shift_;  // from a bin to its bucket
  const Index buckets_;
  const bool carries_values_;
  const Index record_bytes_;
  const Index chunks_;
  const Index runs_per_chunk_;
  std::byte* const records_;
  std::uint32_t* const starts_;
  Run* const runs_;  // [chunks, runs_per_chunk]; the unused have no records
  std::atomic<Index> records_used_ = 0;
};

}  // namespace lesto::cpu
