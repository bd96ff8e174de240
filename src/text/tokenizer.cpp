#include "text/tokenizer.h"

#include <sentencepiece_processor.h>

#include "core/fail.h"
#include "text/unicode.h"

namespace lesto::text {
namespace {

constexpr std::string_view kSpaceMark = "\u2581";

}  // namespace

Segmenter::Segmenter(std::string bytes, std::string_view name)
    : bytes_(std::move(bytes)),
      processor_(std::make_shared<sentencepiece::SentencePieceProcessor>()) {
  if (!processor_->LoadFromSerializedProto(bytes_).ok()) {
    fail("{} is damaged: it is not a SentencePiece model", name);
  }
}

std::vector<std::string> Segmenter::all_pieces() const {
  std::vector<std::string> pieces(processor_->GetPieceSize());
  for (int id = 0; std::string & piece : pieces) piece = processor_->IdToPiece(id++);
  return pieces;
}

bool Segmenter::is_byte(const std::string& piece) const {
  return processor_->IsByte(processor_->PieceToId(piece));
}

// SentencePiece writes a space as U+2581, so a U+2581 in the text would come back as a space. Where
// there are byte pieces, it goes through as a line feed, which no longer piece holds, and that
// piece is then swapped for its own three bytes.
std::vector<std::string> Segmenter::cut(std::string_view text) const {
  const std::string line_feed = "<0x0A>";
  const bool carry = text.find(kSpaceMark) != std::string_view::npos && is_byte(line_feed);
  std::vector<std::string> pieces;
  const auto status =
      processor_->Encode(carry ? replace_all(text, kSpaceMark, "\n") : std::string(text), &pieces);
  if (!status.ok()) fail("SentencePiece cannot cut the text: {}", status.message());
  if (!carry) return pieces;

  std::vector<std::string> restored;
  std::size_t at = 0;
  for (std::string& piece : pieces) {
    if (piece == line_feed) {
      while (at < text.size() && text[at] != '\n' && !text.substr(at).starts_with(kSpaceMark)) ++at;
      if (at < text.size() && text[at++] != '\n') {
        restored.insert(restored.end(), {"<0xE2>", "<0x96>", "<0x81>"});
        continue;
      }
    }
    restored.push_back(std::move(piece));
  }
  return restored;
}

std::string Segmenter::surface(const std::string& piece) const {
  if (!is_byte(piece)) return replace_all(piece, kSpaceMark, " ");
  return {static_cast<char>(std::stoi(piece.substr(1), nullptr, 16))};  // as in <0x41>
}

Tokenizer::Tokenizer(Segmenter source, Segmenter target, std::vector<std::string> pieces)
    : source_(std::move(source)), target_(std::move(target)), pieces_(std::move(pieces)) {
  for (std::int32_t id = 0; const std::string& piece : pieces_) ids_.emplace(piece, id++);
  const auto special = [&](std::string_view piece) {
    const auto found = ids_.find(std::string(piece));
    if (found == ids_.end()) fail("the vocabulary lacks {}", piece);
    return found->second;
  };
  end_id_ = special(kEndPiece);
  unknown_id_ = special(kUnknownPiece);
  pad_id_ = special(kPadPiece);
}

Tokenizer::Ids Tokenizer::encode(const Segmenter& segmenter, std::string_view text) const {
  Ids ids;
  for (const std::string& piece : segmenter.cut(text)) {
    const auto found = ids_.find(piece);
    ids.push_back(found == ids_.end() ? unknown_id_ : found->second);
  }
  ids.push_back(end_id_);
  return ids;
}

std::string Tokenizer::decode(std::span<const std::int32_t> ids) const {
  std::string text;
  for (const std::int32_t id : ids) {
    if (id != end_id_ && id != unknown_id_ && id != pad_id_)
      text += target_.surface(pieces_.at(id));
  }
  return text.starts_with(' ') ? text.substr(1) : text;  // SentencePiece put that one there
}

}  // namespace lesto::text
