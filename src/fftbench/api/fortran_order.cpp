#include "api/fortran_order.h"

#include "config/keys.h"

namespace fftbench {
namespace {

void reverse_lists(Request& request) {
  std::ranges::reverse(request.shape);
  std::ranges::reverse(request.axes);
  std::ranges::reverse(request.engine);
  std::ranges::reverse(request.kernel_shape);
  std::ranges::reverse(request.kinds);
  std::ranges::reverse(request.cutoff);
  std::ranges::reverse(request.boundary);
  std::ranges::reverse(request.lengths);
  std::ranges::reverse(request.bricks);
  if (!request.halo) return;
  std::ranges::reverse(request.halo->width);
  std::reverse(request.halo->periodic.begin(), request.halo->periodic.end());
}

}  // namespace

// Fortran's axis a is C's axis -a.
Request read_fortran_request(const std::string& text) {
  Request request = read_request(text, [](Json& config) {
    if (!config.contains("axes") || config["axes"].is_null() || is_word(config["axes"], "all")) return;
    Json axes = Json::array();
    for (const Json& axis : read_items(config["axes"]))
      axes.push_back(-within("axes", [&] { return read_integer(axis, 1, 3); }));
    config["axes"] = axes;
  });
  reverse_lists(request);
  request.from_fortran = true;
  return request;
}

Json fortran_json(Request request) {
  for (int& axis : request.axes) axis = static_cast<int>(request.shape.size()) - axis;
  reverse_lists(request);
  return request_json(request);
}

}  // namespace fftbench
