// Teaches a new model three phrases, and asks for one of them.
#include <lesto/train.h>
#include <lesto/translator.h>

#include <iostream>

int main(int argc, char** argv) try {
  const std::filesystem::path folder = argc > 1 ? argv[1] : "phrases";
  const lesto::Corpus corpus{.pairs = {{"buon giorno", "good morning"},
                                       {"buona notte", "good night"},
                                       {"grazie", "thank you"}}};
  const lesto::TrainReport report = lesto::train(corpus, folder, {.preset = "tiny", .steps = 100});
  std::cout << "loss " << report.progress.loss << '\n';

  const std::vector<std::string> lines{"buona notte"};
  std::cout << lesto::Translator(folder).translate(lines).front() << '\n';
} catch (const lesto::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
