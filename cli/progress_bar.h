#pragma once

#include "train/train.h"

namespace lesto::cli {

// Shows a run on standard error: one live line on a terminal, else a plain line now and then.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void update(const TrainProgress& progress);
  // A line that stays, above the bar.
  void note(std::string_view line);

 private:
  bool terminal_;
  std::string live_;  // what the terminal's last line shows
  Stopwatch since_shown_;
};

}  // namespace lesto::cli
