#include "plan/bounce.h"

#include <map>

namespace fftbench {
namespace {

constexpr Index alignment = 256;

// Both ranks of a message see the same runs, and so decide alike.
bool is_fragmented(const Message& message) {
  constexpr Index short_run_bytes = 16 << 10;
  constexpr Index many_runs = 128;
  return message.run_elements * message.view.element.bytes() < short_run_bytes &&
         message.view.box.count() / message.run_elements > many_runs;
}

class Bouncer {
 public:
  explicit Bouncer(ProgramBuilder& builder) : builder_(builder) {}

  void start(const std::string& phase, Exchange exchange, Program& out) {
    Index bytes = 0;
    for (const auto* messages : {&exchange.sends, &exchange.receives}) {
      for (const Message& message : *messages)
        bytes += moves(message) ? round_up(message.view.bytes(), alignment) : 0;
    }
    Index offset = claim(exchange.id, bytes);
    for (Message& message : exchange.sends) {
      const View place = message.view;
      if (redirect(message, offset)) out.push_back({phase, Copy{place, message.view}});
    }
    for (Message& message : exchange.receives) {
      const View place = message.view;
      if (redirect(message, offset))
        under_way_[exchange.id].unpack.push_back({phase, Copy{message.view, place}});
    }
    out.push_back({phase, std::move(exchange)});
  }

  void finish(int id, Program& out) {
    const Program& unpack = under_way_[id].unpack;
    out.insert(out.end(), unpack.begin(), unpack.end());
    under_way_.erase(id);
  }

 private:
  struct Claim {
    Index begin = 0;
    Index end = 0;
    Program unpack;
  };

  bool moves(const Message& message) const {
    const bool contiguous = message.view.run_elements() == message.view.box.count();
    return builder_.strategy.staged || (is_fragmented(message) && !contiguous);
  }

  bool redirect(Message& message, Index& offset) const {
    const bool moved = moves(message);
    const View& view = message.view;
    if (moved || is_fragmented(message)) message.run_elements = view.box.count();
    if (!moved) return false;
    message.view = {bounce_buffer, view.owner, offset,
                    view.element,  view.box,   dense_strides(view.box.extents())};
    offset += round_up(view.bytes(), alignment);
    return true;
  }

  // The first gap between the exchanges under way.
  Index claim(int id, Index bytes) {
    Index begin = 0;
    for (bool clashed = true; clashed;) {
      clashed = false;
      for (const auto& entry : under_way_) {
        if (begin < entry.second.end && entry.second.begin < begin + bytes) {
          begin = entry.second.end;
          clashed = true;
        }
      }
    }
    under_way_[id] = {begin, begin + bytes, {}};
    builder_.reserve(bounce_buffer, begin + bytes);
    return begin;
  }

  ProgramBuilder& builder_;
  std::map<int, Claim> under_way_;
};

}  // namespace

void bounce_messages(ProgramBuilder& builder) {
  if (builder.strategy.device != DeviceKind::gpu) return;
  Bouncer bouncer(builder);
  Program out;
  for (Step& step : builder.steps) {
    if (auto* exchange = std::get_if<Exchange>(&step.work)) {
      bouncer.start(step.name, std::move(*exchange), out);
      continue;
    }
    out.push_back(std::move(step));
    if (const auto* await = std::get_if<Await>(&out.back().work)) bouncer.finish(await->id, out);
  }
  builder.steps = std::move(out);
}

}  // namespace fftbench
