#include <cstdio>
#include <filesystem>
#include <string>

#include <fmt/core.h>

#include "common/user_error.hpp"
#include "rank_trace.hpp"
#include "trace/worker_pool.hpp"
#include "trace/write.hpp"

namespace perfint::scale {
namespace {

void generate(const std::filesystem::path& folder, int ranks, int seconds) {
  if (ranks < 1 || seconds < 1) throw UserError("RANKS and SECONDS must be whole numbers from 1 up");
  if (!std::filesystem::create_directories(folder)) throw UserError(folder.string() + " exists already");
  const ProgramModel model;
  trace::WorkerPool pool(ranks, 0, [&](std::size_t rank, std::vector<std::byte>& /*answer*/) {
    trace::write_trace(rank_trace(model, static_cast<int>(rank), ranks, seconds), folder / fmt::format("rank-{}.h5", rank));
  });
  for (int rank = 0; rank < ranks; ++rank) {
    if (!pool.next()) throw UserError(fmt::format("cannot write the trace of rank {}", rank));
  }
}

}  // namespace
}  // namespace perfint::scale

int main(int count, char** words) {
  try {
    if (count < 3 || count > 4) throw perfint::UserError("usage: generate-run FOLDER RANKS [SECONDS, default 10]");
    perfint::scale::generate(words[1], std::atoi(words[2]), count == 4 ? std::atoi(words[3]) : 10);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "generate-run: %s\n", error.what());
    return 2;
  }
}
