#include <cstdint>

#include "read_bytes.hpp"
#include "trace/journal_format.hpp"

/// Mends the records' checksums first, or hardly any mutation would reach the patches.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace journal = perfint::trace::journal;
  std::string bytes(reinterpret_cast<const char*>(data), size);
  journal::RecordHeader header{};
  for (std::size_t at = sizeof(journal::Header); at + sizeof header <= size;
       at += sizeof header + header.payload_bytes) {
    std::memcpy(&header, &bytes[at], sizeof header);
    if (header.payload_bytes > size - at - sizeof header) break;
    if (header.checksum == 0) continue;  // so that bad ones are tried too
    header.checksum =
        journal::checksum(std::as_bytes(std::span(bytes).subspan(at + sizeof header, header.payload_bytes)));
    std::memcpy(&bytes[at], &header, sizeof header);
  }
  perfint::fuzz::read_bytes(bytes);
  return 0;
}
