#include "plan/wire.h"

#include <span>
#include <tuple>

#include "plan/claims.h"

namespace fftbench {
namespace {

Index coded_bytes(const Coding& step) {
  using namespace kernels::wire;
  return round_up(walk_of(step).blocks * (block_bytes(step.bits) + Index{sizeof(StepCode)}),
                  message_alignment);
}

class MessageCoder {
 public:
  MessageCoder(const Problem& problem, Buffer& buffer) : problem_(problem), buffer_(buffer) {}

  void rewrite(Program& program) {
    Program coded;
    std::map<int, Program> arrivals;
    for (Step& step : program) {
      if (auto* exchange = std::get_if<Exchange>(&step.work)) {
        for (Step& work : reroute(exchange->id, exchange->sends, exchange->sent_boxes, true))
          coded.push_back({step.name, std::move(work.work)});
        arrivals[exchange->id] = reroute(exchange->id, exchange->receives, exchange->received_boxes, false);
      }
      coded.push_back(step);
      if (const auto* await = std::get_if<Await>(&step.work)) {
        for (Step& work : arrivals[await->id]) coded.push_back({step.name, std::move(work.work)});
        claims_.release(await->id);
      }
    }
    buffer_.reserve(claims_.peak_bytes());
    program = std::move(coded);
  }

 private:
  // What becomes of one message. It has no codings if it stays exact.
  struct Outcome {
    std::vector<Coding> codings;
    Index bytes = 0;
  };

  Outcome outcome_of(const Message& message, std::span<const Message>& boxes, bool encodes) const {
    Outcome outcome;
    for (; !boxes.empty() && boxes.front().peer == message.peer; boxes = boxes.subspan(1)) {
      Coding coding{.values = boxes.front().view, .bits = problem_.wire_bits, .encodes = encodes};
      for (int d = 0; d < dims; d++) coding.separates[d] = !problem_.transforms(d);
      coding.coded = flat_view(wire_buffer, message.view.owner, outcome.bytes, coded_bytes(coding));
      outcome.bytes += coding.coded.bytes();
      outcome.codings.push_back(coding);
    }
    return outcome.bytes < message.view.bytes() ? outcome : Outcome{{}, message.view.bytes()};
  }

  // Moves one direction's messages to the wire buffer, and returns the steps that lead there or from there.
  Program reroute(int exchange, std::vector<Message>& messages, std::span<const Message> boxes,
                  bool encodes) {
    std::vector<Outcome> outcomes;
    Index bytes = 0;
    for (const Message& message : messages)
      bytes += outcomes.emplace_back(outcome_of(message, boxes, encodes)).bytes;
    if (std::ranges::all_of(outcomes, [](const Outcome& outcome) { return outcome.codings.empty(); }))
      return {};

    Program steps;
    Index offset = claims_.claim(exchange, bytes);
    for (std::size_t i = 0; i < messages.size(); i++) {
      const View exact = messages[i].view;
      const View place = messages[i].view = flat_view(wire_buffer, exact.owner, offset, outcomes[i].bytes);
      for (Coding& coding : outcomes[i].codings) {
        coding.coded.offset += offset;
        steps.push_back({{}, coding});
      }
      if (outcomes[i].codings.empty())
        steps.push_back({{}, encodes ? Copy{exact, place} : Copy{place, exact}});
      offset += place.bytes();
    }
    return steps;
  }

  const Problem& problem_;
  Buffer& buffer_;
  Claims claims_;
};

}  // namespace

void code_messages(Plan& plan, const Problem& problem) {
  for (Program* program : {&plan.forward, &plan.inverse})
    MessageCoder(problem, plan.buffers[wire_buffer]).rewrite(*program);
}

kernels::wire::Walk walk_of(const Coding& step) {
  const View& view = step.values;
  std::array order{0, 1, 2, 3};
  std::ranges::sort(order, std::less(),
                    [&](int d) { return std::tuple(step.separates[d], view.strides[d], d); });

  const Index components = view.element.components();
  kernels::wire::Walk walk{.member_values = components, .run = components, .extents = {1, 1, 1, 1}};
  int used = 0;
  for (const int d : order) {
    const Index extent = view.box.extent(d);
    if (extent == 1) continue;
    if (!step.separates[d]) walk.member_values *= extent;
    if (used == 0 && view.strides[d] * components == walk.run) {
      walk.run *= extent;
    } else {
      walk.extents[used] = extent;
      walk.strides[used++] = view.strides[d] * view.element.bytes();
    }
  }
  walk.member_blocks = ceil_div(walk.member_values, kernels::wire::block_values);
  walk.blocks = view.box.count() * components / walk.member_values * walk.member_blocks;
  return walk;
}

}  // namespace fftbench
