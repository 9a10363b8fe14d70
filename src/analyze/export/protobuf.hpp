#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace perfint::analyze {

/// A protocol buffer message, with the two wire types that pprof's profiles use.
class ProtobufMessage {
 public:
  ProtobufMessage& number(unsigned field, std::uint64_t value) {
    append_varint(field << 3);
    append_varint(value);
    return *this;
  }
  ProtobufMessage& text(unsigned field, std::string_view value) {
    append_varint(field << 3 | 2);
    append_varint(value.size());
    bytes_ += value;
    return *this;
  }
  ProtobufMessage& message(unsigned field, const ProtobufMessage& value) { return text(field, value.bytes_); }

  const std::string& bytes() const { return bytes_; }

 private:
  void append_varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
  }

  std::string bytes_;
};

}  // namespace perfint::analyze
