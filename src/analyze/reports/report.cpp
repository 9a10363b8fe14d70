#include "analyze/reports/report.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <iostream>

#include <fmt/core.h>

#include "common/user_error.hpp"
#include "trace/pending_file.hpp"
#include "trace/trace_file.hpp"

namespace perfint::analyze {
namespace {

/// Only a merged file may take the place of a merged file that it was made from.
void refuse_to_overwrite_input(const Report& report, const std::vector<RunFiles>& runs,
                               const std::filesystem::path& output) {
  std::error_code absent;
  if (!std::filesystem::exists(output, absent)) return;
  for (const RunFiles& run : runs) {
    for (const std::filesystem::path& file : run.files) {
      if (!std::filesystem::equivalent(file, output, absent)) continue;
      if (report.name == "merge" && trace::TraceFile(file).is_merged()) return;
      throw UserError(fmt::format("{} is one of the traces", output.string()), "give -o another name");
    }
  }
}

}  // namespace

std::string Request::value(std::string_view option, std::string_view otherwise) const {
  const auto found = options.find(option);
  return found != options.end() ? found->second : std::string(otherwise);
}

double Request::number(std::string_view option, double otherwise) const {
  if (!has(option)) return otherwise;
  const std::string text = value(option);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number) || number < 0) {
    throw UserError(fmt::format("{} cannot be '{}'", option, text), "give a number that is not negative");
  }
  return number;
}

const Report* find_report(std::string_view name) {
  for (const Report& report : Registered<Report>::all()) {
    if (report.name == name) return &report;
  }
  return nullptr;
}

void require_filters(const Selection& selection, Filters honoured, std::string_view what) {
  const std::string_view filter = selection.filter_beyond(honoured);
  if (filter.empty()) return;
  throw UserError(fmt::format("{} cannot be filtered with {}", what, filter),
                  "what it shows is not recorded that way; functions, tree and lines take every filter");
}

Document make_report(const Report& report, const std::vector<RunFiles>& runs, const Request& request) {
  require_filters(request.selection, report.honours, "the report " + report.name);
  refuse_to_overwrite_input(report, runs, request.value("--output"));
  if (report.on_files != nullptr) return report.on_files(runs.front(), request);
  const Needs needs = report.needs(request);
  std::vector<Profile> profiles;
  profiles.reserve(runs.size());
  for (const RunFiles& run : runs) profiles.push_back(load_profile(run, request.selection, needs));
  if (report.on_run != nullptr) {
    Document document = report.on_run(profiles.front(), request);
    describe_run(profiles.front(), document);
    return document;
  }
  Document document = report.on_runs(profiles, request);
  describe_runs(profiles, document);
  return document;
}

std::vector<Finding> findings(const Profile& profile) {
  std::vector<Finding> all;
  if (!profile.selection().filter_beyond({}).empty()) return all;
  for (const FindingSource& source : Registered<FindingSource>::all()) {
    for (Finding& finding : source.find(profile)) all.push_back(std::move(finding));
  }
  std::sort(all.begin(), all.end(), [](const Finding& a, const Finding& b) {
    return std::tie(b.stake_s, a.text) < std::tie(a.stake_s, b.text);
  });
  return all;
}

Needs findings_needs(const Request& request) {
  Needs needs;
  for (const FindingSource& source : Registered<FindingSource>::all()) needs.merge(source.needs(request));
  return needs;
}

void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write) {
  if (path == "-") return write(std::cout);
  const auto write_to = [&](const std::filesystem::path& file) {
    std::ofstream out(file, std::ios::binary);
    if (out) write(out);
    out.close();
    if (!out) throw UserError(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  };
  // A device, a pipe or a link must not be replaced.
  if (std::filesystem::is_symlink(path) || std::filesystem::is_other(path)) return write_to(path);
  trace::PendingFile pending(path);
  write_to(pending.path());
  pending.replace(path);
}

}  // namespace perfint::analyze
