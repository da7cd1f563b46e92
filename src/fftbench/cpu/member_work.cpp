#include "cpu/member_work.h"

#include "plan/cpu_limits.h"

namespace fftbench {
namespace {

class MemberWork final : public Work {
 public:
  MemberWork(std::vector<std::unique_ptr<Work>> works, Index members)
      : works_(std::move(works)), members_(members) {}

  Index item_count() const override { return members_; }

  Index scratch_bytes() const override {
    Index bytes = 0;
    for (const auto& work : works_) bytes = std::max(bytes, work->scratch_bytes());
    return bytes;
  }

  void bind(const Memory& memory) override {
    for (const auto& work : works_) work->bind(memory);
  }

  void run(Index member, std::byte* scratch) const override {
    for (const auto& work : works_) {
      const Index count = work->item_count() / members_;
      for (Index item = member * count; item < (member + 1) * count; item++) work->run(item, scratch);
    }
  }

 private:
  std::vector<std::unique_ptr<Work>> works_;
  Index members_;
};

Index member_pitch(const View& view) { return view.strides[batch_dim] * view.element.bytes(); }

View first_member(const View& view) {
  return view.clip(with_range(view.box, batch_dim, view.box.lo[batch_dim], view.box.lo[batch_dim] + 1));
}

}  // namespace

bool can_go_by_members(std::span<const Transform> steps, Index threads) {
  std::vector<View> views;
  for (const Transform& step : steps) {
    if (step.engine != Engine::native) return false;
    views.insert(views.end(), step.source.begin(), step.source.end());
    views.insert(views.end(), step.target.begin(), step.target.end());
  }
  const Box& box = views.front().box;
  const Index members = box.extent(batch_dim);
  const bool is_balanced = 8 * round_up(members, threads) <= 9 * members;
  if (steps.size() < 2 || members < 2 || !is_balanced) return false;
  return std::ranges::all_of(views, [&](const View& view) {
    const auto keeps_clear = [&](const View& other) {
      return other.buffer != view.buffer ||
             (member_pitch(other) == member_pitch(view) &&
              other.offset + first_member(other).span_bytes() <= view.offset + member_pitch(view));
    };
    return view.box.lo[batch_dim] == box.lo[batch_dim] && view.box.hi[batch_dim] == box.hi[batch_dim] &&
           first_member(view).bytes() <= cpu_cached_bytes && std::ranges::all_of(views, keeps_clear);
  });
}

std::unique_ptr<Work> make_member_work(std::vector<std::unique_ptr<Work>> works, Index members) {
  return std::make_unique<MemberWork>(std::move(works), members);
}

}  // namespace fftbench
