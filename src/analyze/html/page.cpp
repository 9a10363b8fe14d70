#include "analyze/html/page.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <vector>

#include "common/install_tree.hpp"
#include "common/user_error.hpp"

namespace perfint::analyze {
namespace {

std::filesystem::path page_folder() { return install_prefix() / "share/perfint/html"; }

std::string page_file(const std::filesystem::path& path) {
  const std::ifstream file(path);
  if (!file) {
    throw UserError(
        "cannot read " + path.string(),
        "the page is made from share/perfint/html, beside bin: copy the whole installation, not perf-analyze alone");
  }
  return (std::ostringstream() << file.rdbuf()).str();
}

/// Those with this extension, one after another. The one called "main" comes last, when all that it uses is defined.
std::string joined_page_files(std::string_view extension) {
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(page_folder())) {
    if (entry.path().extension() == extension) paths.push_back(entry.path());
  }
  std::ranges::sort(paths, {}, [](const auto& path) { return std::pair(path.stem() == "main", path); });
  std::string text = "\n";
  for (const std::filesystem::path& path : paths) text += page_file(path);
  return text;
}

/// The modules become one, in which they see each other's names.
std::string without_imports(std::string script) {
  for (std::size_t at = 0; (at = script.find("\nimport ", at)) != std::string::npos;)
    script.erase(at, script.find(';', at) + 1 - at);
  return script;
}

/// What comes before a placeholder, and after it.
std::pair<std::string, std::string> split_page_at(const std::string& text, std::string_view placeholder) {
  const std::size_t at = text.find(placeholder);
  if (at == std::string::npos)
    throw UserError(page_folder().string() + "/page.html has no " + std::string(placeholder));
  return {text.substr(0, at), text.substr(at + placeholder.size())};
}

}  // namespace

PageTemplate::PageTemplate() {
  const auto [head, body] = split_page_at(page_file(page_folder() / "page.html"), "/* styles */");
  const auto [up_to_data, after_data] = split_page_at(body, R"("data goes here")");
  const auto [up_to_scripts, tail] = split_page_at(after_data, "/* scripts */");
  before_data_ = head + joined_page_files(".css") + up_to_data;
  after_data_ = up_to_scripts + without_imports(joined_page_files(".js")) + tail;
}

std::string PageTemplate::filled(std::string_view json) const {
  std::string page = before_data_;
  // With no "<", no name can end the element that holds the data.
  for (const char letter : json) page += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  return page + after_data_;
}

}  // namespace perfint::analyze
