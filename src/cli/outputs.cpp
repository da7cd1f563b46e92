#include "cli/outputs.h"

#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "bench/files/file_lock.h"
#include "bench/files/text_file.h"
#include "bench/job/console.h"
#include "bench/result/junit.h"
#include "bench/result/stored_result.h"

namespace fftbench {
namespace {

namespace fs = std::filesystem;

// What a file holds. Only a file of its own kind makes an earlier one needless.
enum class Content { result, links, comparison, acceptance, info, ranking, plan, config, other_json, text };

std::string start_of(const std::string& path, std::size_t bytes) {
  std::string text(bytes, '\0');
  text.resize(std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text)).gcount());
  return text;
}

// No command writes a zero byte as text. HDF5 has some in its header, and so has a block before that.
bool is_binary(const std::string& path) { return start_of(path, 1 << 16).find('\0') != std::string::npos; }

Json json_in(const std::string& path) { return Json::parse(std::ifstream(path), nullptr, false); }

Content content_of(const Json& document) {
  constexpr std::pair<const char*, Content> telling_fields[] = {
      {"outliers", Content::links},     {"regressions", Content::comparison},
      {"in_progress", Content::result}, {"verdict", Content::acceptance},
      {"per_rank", Content::info},      {"searches", Content::ranking},
      {"cases", Content::plan},         {"shape", Content::config}};
  for (const auto& [field, content] : telling_fields) {
    if (document.contains(field)) return content;
  }
  return document.is_discarded() ? Content::text : Content::other_json;
}

bool is_verdict(Content content) {
  return content == Content::result || content == Content::links || content == Content::comparison ||
         content == Content::acceptance;
}

// With the cases of its journal. Empty if the file is no sound result.
std::optional<Json> sound_result(const std::string& path) try {
  return read_result(path);
} catch (const std::exception&) {
  return std::nullopt;
}

// Gives the copy's path.
std::string copy_as_earlier(const std::string& path) {
  std::string copy_path = path + ".earlier";
  for (int number = 2; fs::exists(copy_path); number++)
    copy_path = fmt::format("{}.earlier-{}", path, number);
  remove_partial_copies(copy_path);
  StagedFile copy(copy_path, static_cast<Index>(fs::file_size(path)));
  fs::copy_file(path, copy.staged_path(), fs::copy_options::overwrite_existing);
  copy.replace();
  return copy_path;
}

void note_copy(const std::string& path, const std::string& copy_path) {
  print_note(fmt::format("note: what {} held before is now in {}", path, copy_path));
}

}  // namespace

// One file that a command writes, with its lock and the copy of what it held.
class ClaimedFile : Immovable {
 public:
  ClaimedFile(std::string path, const Json& environment, bool resumes)
      : path_(std::move(path)), lock_(path_), resumes_(resumes) {
    if (is_binary(path_)) {
      throw InputError(
          fmt::format("{} holds HDF5 or other binary data, which this command would overwrite with text. "
                      "Choose another path",
                      path_));
    }
    if (!resumes_ && !start_of(path_, 1).empty()) keep_copy(environment);
  }

  void conclude(ExitCode code, const std::string& reason) const {
    const bool is_untouched = !copy_path_.empty() && start_of(path_, left_text_.size() + 1) == left_text_;
    if (!reason.empty() && (is_untouched || resumes_)) note_interruption(reason);
    if (is_untouched && !has_placeholder_) return static_cast<void>(fs::remove(copy_path_));
    if (code == ExitCode::passed) remove_superseded_copies();
    if (fs::exists(copy_path_)) note_copy(path_, copy_path_);
  }

 private:
  void keep_copy(const Json& environment) {
    const Json earlier = json_in(path_);
    const Content content = content_of(earlier);
    if (std::optional<Json> result = earlier.contains("journal") ? sound_result(path_) : std::nullopt) {
      result->erase("journal");
      write_atomically(path_, json_text(*result) + "\n");
      fs::remove(journal_path(path_));
    } else if (content == Content::result && earlier.value("cases", Json()).empty()) {
      return;  // There is nothing in it to keep, or to be misled by.
    }

    left_text_ = start_of(path_, fs::file_size(path_));
    copy_path_ = copy_as_earlier(path_);
    if (!is_verdict(content)) return;

    left_text_ = json_text({{"schema_version", schema_version},
                            {"complete", false},
                            {"in_progress", nullptr},
                            {"environment", environment},
                            {"cases", Json::array()}},
                           2) +
                 "\n";
    write_atomically(path_, left_text_);
    has_placeholder_ = true;
  }

  void note_interruption(const std::string& reason) const {
    if (!has_placeholder_ && !resumes_) return;
    std::optional<Json> result = sound_result(path_);
    if (!result || result->contains("interrupted")) return;
    result->erase("journal");
    (*result)["complete"] = false;
    (*result)["interrupted"] = reason;
    write_atomically(path_, json_text(*result, 2) + "\n");
  }

  void remove_superseded_copies() const {
    std::vector<fs::path> copies = numbered_files(path_ + ".earlier-", "0123456789");
    copies.emplace_back(path_ + ".earlier");
    std::erase_if(copies, [](const fs::path& copy) { return !fs::is_regular_file(copy); });
    if (copies.empty()) return;
    const Json present = json_in(path_);
    if (content_of(present) == Content::result && present.value("complete", Json()) != true) return;
    for (const fs::path& copy : copies) {
      if (content_of(json_in(copy)) == content_of(present)) fs::remove(copy);
    }
  }

  std::string path_;
  FileLock lock_;
  bool resumes_;
  std::string copy_path_;  // Empty if there was nothing to keep.
  std::string left_text_;  // What is then at the path until the command writes it.
  bool has_placeholder_ = false;
};

void refuse_shared_paths(const Options& options) {
  std::vector<std::string> seen = options.results;
  seen.insert(seen.end(), options.old_results.begin(), options.old_results.end());
  seen.insert(seen.end(), options.new_results.begin(), options.new_results.end());
  if (options.config) seen.push_back(*options.config);
  if (std::error_code ignored; fs::is_regular_file(options.machine.value_or(""), ignored))
    seen.push_back(*options.machine);
  for (const auto& path : {options.output, options.junit, options.machine_output, options.ranking}) {
    if (!path) continue;
    if (std::ranges::any_of(seen, [&](const std::string& other) { return same_file(*path, other); }))
      throw InputError(
          fmt::format("{} is named twice, so one would overwrite the other. Give each its own path", *path));
    seen.push_back(*path);
  }
}

void mark_junit(const Options& options, const std::string& reason) {
  if (!options.junit) return;
  check_writable(*options.junit);
  if (is_stream(*options.junit)) return;
  const std::string start = start_of(*options.junit, 1);
  if (start == "{" || is_binary(*options.junit))
    throw InputError(
        fmt::format("--junit {} would overwrite JSON or HDF5 data. Choose another path", *options.junit));
  if (!start.empty() && start != "<") note_copy(*options.junit, copy_as_earlier(*options.junit));
  remove_partial_copies(*options.junit);
  write_atomically(*options.junit, junit_text(options.command, {}, reason));
}

OutputClaim::OutputClaim(const Options& options, const Json& environment) {
  try {
    for (const auto& path : {options.output, options.ranking, options.machine_output}) {
      if (!path) continue;
      if (!is_stream(*path))
        files_.push_back(std::make_unique<ClaimedFile>(*path, environment, options.resume));
      check_writable(*path);
    }
  } catch (const Error& error) {
    conclude(error.code(), error.what());
    throw;
  }
}

OutputClaim::~OutputClaim() = default;

void OutputClaim::conclude(ExitCode code, const std::string& reason) {
  for (const auto& file : files_) file->conclude(code, reason);
}

}  // namespace fftbench
