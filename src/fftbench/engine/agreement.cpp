#include "engine/agreement.h"

#include <fmt/core.h>

#include "mpi/all_boxes.h"
#include "support/error.h"

namespace fftbench {

void require_same_request(const Request& request, const Communicator& world) {
  const Json own = request_json(request);
  std::string text = json_text(own);
  world.broadcast(text);
  world.together([&] {
    const Json first = Json::parse(text);
    for (const auto& item : own.items()) {
      if (item.value() == first[item.key()]) continue;
      throw InputError(
          fmt::format("the ranks disagree: {} is {} on rank 0, but {} on rank {}. Give all one config",
                      item.key(), json_text(first[item.key()]), json_text(item.value()), world.rank()));
    }
  });
}

std::vector<Box> tiling_boxes(const std::optional<Box>& own, const char* name, const Coord& shape,
                              const Request& request, const Communicator& world) {
  if (!world.any(own.has_value())) return {};
  const auto text_of = [&](const Box& box) { return bounds_text(box, request); };
  Box box;
  world.together([&] {
    if (!own)
      throw InputError(
          fmt::format("rank {} gives no box, but others do. Give it an empty one", world.rank()));
    const Box given = with_range(*own, batch_dim, 0, shape[batch_dim]);
    for (int d = 0; d < dims; d++) {
      const bool inside = given.empty() || (given.lo[d] >= 0 && given.hi[d] <= shape[d]);
      if (inside && given.lo[d] <= given.hi[d]) continue;
      throw InputError(fmt::format("the box {} of rank {} doesn't lie within the {} {}", text_of(given),
                                   world.rank(), name, text_of(whole(shape))));
    }
    if (!given.empty()) box = given;
  });
  std::vector<Box> boxes = all_boxes(box, world);
  world.together([&] {
    for (int rank = world.rank() + 1; rank < world.size(); rank++) {
      if (intersect(box, boxes[rank]).empty()) continue;
      throw InputError(fmt::format("the boxes of ranks {} and {} overlap in {}. Give each point to one rank",
                                   world.rank(), rank, text_of(intersect(box, boxes[rank]))));
    }
  });
  const double missing = static_cast<double>(product(shape)) - world.sum(static_cast<double>(box.count()));
  if (missing == 0) return boxes;
  throw InputError(fmt::format("the boxes leave out {:.0f} points of the {} {}. Give each point to one rank",
                               missing / static_cast<double>(shape[batch_dim]), name, text_of(whole(shape))));
}

}  // namespace fftbench
