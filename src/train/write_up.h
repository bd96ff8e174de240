#pragma once

#include "train/run_log.h"
#include "train/trial.h"

// What a run leaves for people to read.
namespace lesto::training {

using Facts = std::vector<std::pair<std::string, std::string>>;  // names and values

struct WriteUp {
  const Options& options;
  std::vector<std::string> languages;  // source and target, or none
  const Facts& plan;
  const Report& report;
  const RunLog& log;
  std::vector<Sample> samples;
};

// The plan, and what came of it.
Facts facts_of(const WriteUp& run);
// Report::stopped in words.
std::string why_stopped(std::string_view stopped, const Options& options);
// A folder's own name, without the path that leads to it.
std::string last_name_in(const std::filesystem::path& path);

// README.md, as Hugging Face shows it. It may be published, so it has no sentence of the corpus.
std::string model_card(const WriteUp& run);

// report.html, which loads nothing and runs no script.
std::string report_page(const WriteUp& run);

}  // namespace lesto::training
