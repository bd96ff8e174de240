#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace sentencepiece {
class SentencePieceProcessor;
}

namespace lesto::text {

inline constexpr std::string_view kEndPiece = "</s>";
inline constexpr std::string_view kUnknownPiece = "<unk>";
inline constexpr std::string_view kPadPiece = "<pad>";

// A SentencePiece model, which cuts text into pieces.
class Segmenter {
 public:
  // From the bytes of a .spm file; `name` is for errors.
  Segmenter(std::string bytes, std::string_view name);

  const std::string& bytes() const { return bytes_; }
  std::vector<std::string> all_pieces() const;

  std::vector<std::string> cut(std::string_view text) const;
  // The bytes that a piece stands for.
  std::string surface(const std::string& piece) const;

 private:
  bool is_byte(const std::string& piece) const;

  std::string bytes_;
  std::shared_ptr<sentencepiece::SentencePieceProcessor> processor_;
};

// Text to token ids and back, as Marian has it: SentencePiece gives the pieces, and one list gives
// the ids of both languages. With a vocabulary of Lesto's own, any text comes back unchanged.
class Tokenizer {
 public:
  using Ids = std::vector<std::int32_t>;

  // `pieces` are in order of id, and hold the three special ones.
  Tokenizer(Segmenter source, Segmenter target, std::vector<std::string> pieces);

  const Segmenter& source() const { return source_; }
  const Segmenter& target() const { return target_; }
  const std::vector<std::string>& pieces() const { return pieces_; }
  std::int32_t end_id() const { return end_id_; }
  std::int32_t pad_id() const { return pad_id_; }

  // Both close with the end token.
  Ids encode_source(std::string_view text) const { return encode(source_, text); }
  Ids encode_target(std::string_view text) const { return encode(target_, text); }

  // Leaves the special tokens out. Byte pieces may spell what is not UTF-8.
  std::string decode(std::span<const std::int32_t> ids) const;

 private:
  Ids encode(const Segmenter& segmenter, std::string_view text) const;

  Segmenter source_;
  Segmenter target_;
  std::vector<std::string> pieces_;
  std::unordered_map<std::string, std::int32_t> ids_;
  std::int32_t end_id_ = 0;
  std::int32_t unknown_id_ = 0;
  std::int32_t pad_id_ = 0;
};

}  // namespace lesto::text
