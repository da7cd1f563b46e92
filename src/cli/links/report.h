// What `links` found, for people, for scripts and for CI.
#pragma once

#include "bench/links/survey.h"
#include "bench/result/judgement.h"

namespace fftbench {

struct LinksReport {
  Survey survey;
  const Job& job;
  Strategy strategy;
  Index message_bytes = 0;

  Judgement judgement() const;
  std::string summary() const;  // One line.
  std::string text() const;
  std::string json() const;
  std::string junit() const;
};

}  // namespace fftbench
