// Passes values of any type that JSON can hold between the ranks of a job.
#pragma once

#include <nlohmann/json.hpp>

#include "mpi/communicator.h"

namespace fftbench {

// As CBOR, since the name of a host or a folder need not be UTF-8.
template <class Value>
std::string to_message(const Value& value) {
  std::string message;
  nlohmann::json::to_cbor(value, message);
  return message;
}

template <class Value>
Value from_message(const std::string& message) {
  return nlohmann::json::from_cbor(message).get<Value>();
}

// In rank order.
template <class Value>
std::vector<Value> gather_values(const Communicator& ranks, const Value& own) {
  std::vector<Value> values;
  for (const std::string& message : ranks.all_gather(to_message(own)))
    values.push_back(from_message<Value>(message));
  return values;
}

}  // namespace fftbench
