#include "cpu/spill.h"

#include <bit>
#include <numeric>

namespace lesto::cpu {
namespace {

constexpr Index kSlotNumberBytes = sizeof(std::uint32_t);

void fetch(const std::byte* start, Index bytes) {
  for (Index i = 0; i < bytes; i += 64) __builtin_prefetch(start + i, 0, 2);
}

}  // namespace

Spill::Spill(const detail::Reducer& reducer, Index items, Index chunks, Scratch& scratch)
    : reducer_(reducer),
      shift_(std::countr_zero(
          std::bit_floor<std::uint64_t>(std::max<Index>(1, kBucketBytes / reducer.slot_bytes)))),
      buckets_(ceil_div(reducer.bins.rows, Index{1} << shift_)),
      carries_values_(reducer.bins.cols == 1 &&
                      (reducer.value_bytes == 4 || reducer.value_bytes == 8)),
      record_bytes_(kSlotNumberBytes + (carries_values_ ? reducer.value_bytes : 8)),
      chunks_(chunks),
      runs_per_chunk_(ceil_div(items, chunks) / kRunItems + 1),
      records_(scratch.array<std::byte>(checked_product(items, record_bytes_))),
      starts_(
          scratch.array<std::uint32_t>(checked_product(chunks * runs_per_chunk_, buckets_ + 2))),
      runs_(scratch.array<Run>(chunks * runs_per_chunk_)) {
  std::fill_n(runs_, chunks * runs_per_chunk_, Run());
}

// A counting sort. Counts lie two places on, so that placing the records leaves the starts.
void Spill::add(Index chunk, std::span<const Item> items) {
  if (items.empty()) return;
  Index run = chunk * runs_per_chunk_;
  while (runs_[run].records != nullptr) ++run;
  std::byte* records = records_ + records_used_.fetch_add(std::ssize(items)) * record_bytes_;
  std::uint32_t* starts = starts_ + run * (buckets_ + 2);
  runs_[run] = {records, starts};

  const int shift = shift_;
  const Index record_bytes = record_bytes_;
  std::fill_n(starts, buckets_ + 2, 0);
  for (Index i = 0; i < std::ssize(items); ++i) {
    ++starts[(items[i].bin >> shift) + 2];
    if (i % 4 == 0) __builtin_prefetch(records + i * record_bytes, 1, 2);
  }
  std::partial_sum(starts, starts + buckets_ + 2, starts);

  const auto place = [=]<class Payload>(Payload) {
    for (const Item& item : items) {
      const auto slot = static_cast<std::uint32_t>(item.bin & ((1 << shift) - 1));
      const auto payload = static_cast<Payload>(item.payload);
      std::byte* record =
          records + starts[(item.bin >> shift) + 1]++ * (sizeof slot + sizeof payload);
      std::memcpy(record, &slot, sizeof slot);
      std::memcpy(record + sizeof slot, &payload, sizeof payload);
    }
  };
  record_bytes == 8 ? place(std::uint32_t()) : place(std::uint64_t());
}

void Spill::fold_bucket(Index bucket, std::span<const Run> runs) const {
  const Range bins{bucket << shift_,
                   std::min(Index{1} << shift_, reducer_.bins.rows - (bucket << shift_))};
  const auto piece = [&](const Run& run) {
    const detail::Column records{run.records + run.starts[bucket] * record_bytes_, record_bytes_};
    return std::pair<detail::Column, Index>(records, run.starts[bucket + 1] - run.starts[bucket]);
  };
  Index items = 0;
  for (const Run& run : runs) items += piece(run).second;
  if (items == 0) return;

  Scratch scratch;
  std::byte* slots = scratch.array<std::byte>(bins.count * reducer_.slot_bytes);
  // With few items, only their own bins go to the slots and back.
  const bool sparse = items < (reducer_.bins.cols == 1 ? bins.count / 8 : bins.count);
  const auto for_bins_in_use = [&](const auto& copy) {
    if (!sparse) return copy(0, bins.count);
    for (const Run& run : runs) {
      const auto [records, count] = piece(run);
      for (Index i = 0; i < count; ++i) copy(records.template get<std::uint32_t>(i), 1);
    }
  };

  for_bins_in_use([&](Index slot, Index count) {
    reducer_.load(slots + slot * reducer_.slot_bytes, bins.first + slot, count);
  });
  for (std::size_t r = 0; r < runs.size(); ++r) {
    const auto [later, later_count] = piece(runs[std::min(r + 2, runs.size() - 1)]);
    fetch(later.data, std::min<Index>(later_count * record_bytes_, 4096));
    const auto [records, count] = piece(runs[r]);
    const detail::Column payloads{records.data + kSlotNumberBytes, record_bytes_};
    if (carries_values_) {
      reducer_.fold(slots, records, payloads, count);
      continue;
    }
    for (Index i = 0; i < count; ++i) {
      reducer_.fold(slots, {records.data + i * record_bytes_},
                    {&reducer_.values(payloads.get<Index>(i), 0)}, 1);
    }
  }
  for_bins_in_use([&](Index slot, Index count) {
    reducer_.store(slots + slot * reducer_.slot_bytes, bins.first + slot, count);
  });
}

void Spill::fold_into_bins(const Context& context) const {
  if (records_used_ == 0) return;
  const Run* end = std::remove_if(runs_, runs_ + chunks_ * runs_per_chunk_,
                                  [](const Run& run) { return run.records == nullptr; });
  const Index tasks =
      std::min<Index>(ceil_div(records_used_ * reducer_.bins.cols, 16384), 64 * context.threads);
  context.parallel_ranges(buckets_, ceil_div(buckets_, tasks), [&](Range some) {
    for (Index bucket = some.first; bucket < some.end(); ++bucket)
      fold_bucket(bucket, {runs_, end});
  });
}

}  // namespace lesto::cpu
