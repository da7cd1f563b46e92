#include "cli/links/report.h"

#include <nlohmann/json.hpp>

#include "bench/job/environment.h"
#include "bench/measure/disturbance.h"
#include "bench/result/stored_result.h"
#include "support/text.h"

namespace fftbench {
namespace {

std::string rate_text(double bytes_per_s) { return text::three_digits(bytes_per_s / 1e9) + " GB/s"; }

std::string host_of_node(int node, const Job& job) {
  const std::vector<int>& nodes = job.topology().node_of_rank;
  return job.ranks()[std::ranges::find(nodes, node) - nodes.begin()].host;
}

std::string reason_of(const Outlier& outlier) {
  const auto& [link, typical] = outlier;
  std::vector<std::string> parts;
  if (is_narrow(link, typical))
    parts.push_back(
        fmt::format("{} where others reach {}", rate_text(link.bytes_per_s), rate_text(typical.bytes_per_s)));
  if (is_late(link, typical))
    parts.push_back(fmt::format("a latency of {} where others have {}", text::seconds(link.latency_s),
                                text::seconds(typical.latency_s)));
  return text::join(parts, ", and ");
}

Finding slow_link_finding(const Outlier& outlier, const Job& job) {
  const MeasuredLink& link = outlier.link;
  return {Cause::slow_link,
          fmt::format("A slow link, {} -> {} ({} -> {}): {}.", link.from, link.to,
                      job.ranks()[link.from].host, job.ranks()[link.to].host, reason_of(outlier)),
          link.kind == LinkKind::between_nodes ? "Check the cable, the adapter and the switch port of those "
                                                 "hosts, then run `fftbench links` on them."
                                               : "Check the binding of those ranks, and the node's memory, "
                                                 "PCIe or NVLink, then run `fftbench links` on it."};
}

// The causes first, since one of them explains many links.
Judgement judge_survey(const Survey& survey, const Job& job) {
  constexpr std::size_t most_links = 20;
  Judgement judgement;
  for (const MeasuredLink& link : survey.links) judgement.note_disturbance(link.disturbance);
  for (const int node : survey.slow_nodes) {
    judgement.add({Cause::slow_node,
                   fmt::format("A slow node: most links of {} are slow.", host_of_node(node, job)),
                   "Check that node's adapter and cable, or leave it out with sbatch --exclude."});
  }
  for (const int rank : survey.slow_ranks) {
    judgement.add(
        {Cause::slow_rank,
         fmt::format("A slow rank: most links of rank {} on {} are slow.", rank, job.ranks()[rank].host),
         "Check that rank's binding, and its core or GPU; `fftbench info` shows them."});
  }
  for (const Outlier& outlier :
       std::span(survey.outliers).first(std::min(survey.outliers.size(), most_links)))
    judgement.add(slow_link_finding(outlier, job));
  if (survey.outliers.size() > most_links) {
    judgement.add({Cause::slow_link, fmt::format("And {} more.", survey.outliers.size() - most_links),
                   "See \"outliers\" in the JSON for all of them."});
  }
  if (survey.is_cut) {
    judgement.add({Cause::budget, "The time ended before every link was judged.",
                   "Run `fftbench links`, or give a larger --budget."});
  } else if (!survey.doubtful.empty() && !is_busy(judgement.disturbance())) {
    judgement.add({Cause::noise,
                   fmt::format("{} can't be judged, since ranks waited for their cores.",
                               text::counted(std::ssize(survey.doubtful), "link")),
                   busy_finding(0).next});
  }
  return judgement;
}

Json link_json(const MeasuredLink& link) {
  return {{"from", link.from},           {"to", link.to},
          {"kind", name_of(link.kind)},  {"bandwidth_bytes_per_s", link.bytes_per_s},
          {"latency_s", link.latency_s}, {"disturbance", link.disturbance}};
}

}  // namespace

Judgement LinksReport::judgement() const { return judge_survey(survey, job); }

std::string LinksReport::summary() const {
  std::vector<std::string> kinds;
  for (const MeasuredLink& typical : survey.typical)
    kinds.push_back(fmt::format("{} and {} ({})", rate_text(typical.bytes_per_s),
                                text::seconds(typical.latency_s), name_of(typical.kind)));
  return fmt::format("{}: {}", text::counted(std::ssize(survey.links), "link"), text::join(kinds, "; "));
}

std::string LinksReport::text() const {
  std::vector<text::Row> rows{{"kind", "links", "typical", "narrowest", "latency", "longest"}};
  for (const MeasuredLink& typical : survey.typical) {
    std::vector<MeasuredLink> alike = survey.links;
    std::erase_if(alike, [&](const MeasuredLink& link) { return link.kind != typical.kind; });
    rows.push_back({name_of(typical.kind), std::to_string(alike.size()), rate_text(typical.bytes_per_s),
                    rate_text(std::ranges::min(alike, std::less(), &MeasuredLink::bytes_per_s).bytes_per_s),
                    text::seconds(typical.latency_s),
                    text::seconds(std::ranges::max(alike, std::less(), &MeasuredLink::latency_s).latency_s)});
  }
  const Judgement judged = judgement();
  return judged.text(fmt::format(
      "{} on {}, {} by {}{}; messages of {} between {}\n{}{}", text::counted(job.world().size(), "rank"),
      text::counted(job.node_count(), "node"), name_of(strategy.device), name_of(strategy.backend),
      strategy.staged ? " through host memory" : "", text::bytes(static_cast<double>(message_bytes)),
      survey.is_complete ? "all pairs" : "a sample of the pairs", text::table(rows, "lrrrrr"),
      judged.findings().empty() ? "No link is much slower than others of its kind.\n" : ""));
}

std::string LinksReport::json() const {
  Json document{{"schema_version", schema_version}};
  document.update(judgement().json());
  document.update(Json{{"environment", job_environment(job)},
                       {"ranks", job.world().size()},
                       {"node_of_rank", job.topology().node_of_rank},
                       {"hosts", Json::array()},
                       {"device", name_of(strategy.device)},
                       {"backend", name_of(strategy.backend)},
                       {"staged", strategy.staged},
                       {"message_bytes", message_bytes},
                       {"all_pairs", survey.is_complete},
                       {"slow_ranks", survey.slow_ranks},
                       {"slow_nodes", Json::array()},
                       {"outliers", Json::array()},
                       {"links", Json::array()}});
  for (const RankInfo& rank : job.ranks()) document["hosts"].push_back(rank.host);
  for (const int node : survey.slow_nodes) document["slow_nodes"].push_back(host_of_node(node, job));
  for (const Outlier& outlier : survey.outliers) {
    document["outliers"].push_back(link_json(outlier.link));
    document["outliers"].back()["reason"] = reason_of(outlier);
  }
  for (const MeasuredLink& link : survey.links) document["links"].push_back(link_json(link));
  return json_text(document, 1) + "\n";
}

std::string LinksReport::junit() const {
  std::vector<JunitCase> cases;
  for (const MeasuredLink& typical : survey.typical) {
    Survey part = survey;
    const auto is_other = [&](const Outlier& outlier) { return outlier.link.kind != typical.kind; };
    std::erase_if(part.outliers, is_other);
    std::erase_if(part.doubtful, is_other);
    if (part.outliers.empty()) part.slow_nodes = part.slow_ranks = {};
    cases.push_back(judge_survey(part, job).junit_case("links", name_of(typical.kind)));
    cases.back().output = rate_text(typical.bytes_per_s) + ", " + text::seconds(typical.latency_s);
  }
  return junit_text("links", cases);
}

}  // namespace fftbench
