#include "cpu/cpu_device.h"

#include <chrono>
#include <cstring>
#include <map>

#include "cpu/batch_work.h"
#include "cpu/coding_work.h"
#include "cpu/copy_work.h"
#include "cpu/fftw/fftw_batch.h"
#include "cpu/member_work.h"
#include "cpu/native/long_fft.h"
#include "cpu/native_candidates.h"
#include "plan/cpu_limits.h"
#include "support/clock.h"

namespace fftbench {
namespace {

void copy_rows(const HostBlock& from, const HostBlock& to, const Box& box) {
  for_each_row(box, [&](const Coord& row) {
    std::memcpy(to.at(row), from.at(row), box.extent(inner_dim) * to.element.bytes());
  });
}

Index moved_bytes(const Transform& step) {
  Index bytes = 0;
  for (const auto* side : {&step.source, &step.target}) {
    for (const View& view : *side) bytes += view.bytes();
  }
  return bytes;
}

// Calling a thread, and moving data to its cache, takes as long as transforming a small field.
Index useful_threads(const Transform& step) {
  constexpr Index bytes_for_a_thread = Index{256} << 10;
  return std::max<Index>(moved_bytes(step) / bytes_for_a_thread, 1);
}

// Reading the clock takes as long as a small item.
Index items_between_looks(const Transform& step, const Work& work) {
  constexpr Index bytes_between_looks = Index{128} << 10;
  return ceil_div(work.item_count() * bytes_between_looks, std::max<Index>(moved_bytes(step), 1));
}

class CpuTask final : public Task {
 public:
  CpuTask(std::unique_ptr<Work> work, const Transform* step, ThreadTeam& pool,
          const std::function<void()>& between_items)
      : step(step != nullptr ? std::optional(*step) : std::nullopt),
        work_(std::move(work)),
        pool_(pool),
        threads_(step != nullptr ? useful_threads(*step) : pool.size()),
        look_period_(step != nullptr ? items_between_looks(*step, *work_) : 1),
        between_items_([this, &between_items] {
          if (--items_to_look_ > 0) return;
          items_to_look_ = look_period_;
          between_items();
        }) {}

  void run(const Call& call) override {
    work_->bind(call.memory);
    items_to_look_ = look_period_;
    pool_.run(*work_, std::span(call.memory.scratch, call.memory.scratch_bytes), between_items_, threads_);
  }

  const std::optional<Transform> step;

 private:
  std::unique_ptr<Work> work_;
  ThreadTeam& pool_;
  Index threads_;
  Index look_period_;
  Index items_to_look_ = 0;
  std::function<void()> between_items_;
};

class CpuDevice final : public Device {
 public:
  CpuDevice(const Strategy& strategy, SharedAllocator allocate_shared, std::function<void()> still_working,
            std::shared_ptr<ThreadPool> pool)
      : planning_(strategy.planning),
        allocate_shared_(std::move(allocate_shared)),
        still_working_(std::move(still_working)),
        pool_(pool ? std::move(pool) : std::make_shared<ThreadPool>(), strategy.threads) {}

  std::unique_ptr<Allocation> allocate(const Buffer& buffer) override {
    const Spread spread = [&](Index count, const std::function<void(Index)>& visit) {
      pool_.for_each(count, visit, still_working_);
    };
    return buffer.space == Space::shared ? allocate_shared_(buffer.bytes, spread)
                                         : allocate_host(buffer.bytes, spread);
  }

  Index scratch_bytes(const Transform& step) override {
    if (!races(step)) return pool_.scratch_bytes(*transform_work(step, nullptr));
    Index bytes = 0;
    for (const auto& work : native_.all(step)) bytes = std::max(bytes, pool_.scratch_bytes(*work));
    return bytes;
  }

  std::unique_ptr<Task> prepare(const Step& step, const Memory& trial) override {
    std::unique_ptr<Work> work;
    if (const auto* transform = std::get_if<Transform>(&step.work)) {
      work = races(*transform) && !trial.buffers.empty() ? fastest_work(*transform, trial)
                                                         : transform_work(*transform, &trial);
    } else if (const auto* copy = std::get_if<Copy>(&step.work)) {
      work = make_copy_work(*copy);
    } else if (const auto* coding = std::get_if<Coding>(&step.work)) {
      work = make_coding_work(*coding);
    } else {
      work = make_clear_work(std::get<Clear>(step.work));
    }
    return std::make_unique<CpuTask>(std::move(work), std::get_if<Transform>(&step.work), pool_,
                                     between_items_);
  }

  std::unique_ptr<Task> combine(std::span<Task* const> tasks) override {
    std::vector<Transform> steps;
    Index room = 0;
    for (Task* task : tasks) {
      const std::optional<Transform>& step = static_cast<CpuTask*>(task)->step;
      if (!step || cpu_folds(*step)) return nullptr;
      steps.push_back(*step);
      room = std::max(room, scratch_bytes(*step));
    }
    if (!can_go_by_members(steps, pool_.size())) return nullptr;
    std::vector<std::unique_ptr<Work>> works;
    for (Transform& step : steps) {
      step.target_is_cold = step.target_is_cold && &step == &steps.back();
      works.push_back(native_.likeliest(step));
      if (!works.back()->keeps_members_apart()) return nullptr;
    }
    std::unique_ptr<Work> work =
        make_member_work(std::move(works), steps.front().source.front().box.extent(batch_dim));
    if (pool_.scratch_bytes(*work) > room) return nullptr;
    return std::make_unique<CpuTask>(std::move(work), &steps.front(), pool_, between_items_);
  }

  Index table_bytes() const override {
    Index bytes = native_.table_bytes();
    for (const auto& entry : batch_ffts_) bytes += entry.second ? entry.second->table_bytes() : 0;
    return bytes;
  }

  bool host_addressable() const override { return true; }

  void upload(const HostBlock& host, const View& view, const Memory& memory) override {
    copy_rows(host, host_block(view, &memory), host.box);
  }

  void download(const View& view, const Memory& memory, const HostBlock& host) override {
    copy_rows(host_block(view, &memory), host, host.box);
  }

  void set_progress_hook(const std::function<void()>& hook) override { hook_ = hook; }

 private:
  using Clock = std::chrono::steady_clock;

  void call_hook_if_due() {
    constexpr auto interval = std::chrono::microseconds(100);
    if (Clock::now() < hook_due_) return;
    if (still_working_) still_working_();
    if (hook_) hook_();
    hook_due_ = Clock::now() + interval;
  }

  std::unique_ptr<Work> transform_work(const Transform& step, const Memory* memory) {
    const bool native = step.engine == Engine::native;
    if (native && !cpu_folds(step)) return native_.likeliest(step);
    const auto planner = [&](const BatchShape& shape, Index field, Index bins) {
      std::unique_ptr<BatchFft>& fft = batch_ffts_[{step.engine, shape}];
      if (!fft && native) fft = plan_long_fft(shape);
      if (!fft && memory != nullptr)
        fft = plan_fftw(shape, planning_, memory->scratch + field, memory->scratch + bins);
      return fft.get();
    };
    return make_batch_work(Lines(step), native, planner, native_.tables());
  }

  bool races(const Transform& step) const {
    return planning_ == Planning::measure && step.engine == Engine::native && !cpu_folds(step);
  }

  std::unique_ptr<Work> fastest_work(const Transform& step, const Memory& trial) {
    return native_.fastest(step, [&](Work& work) {
      work.bind(trial);
      const Stopwatch watch;
      pool_.run(work, std::span(trial.scratch, trial.scratch_bytes), still_working_, useful_threads(step));
      return watch.seconds();
    });
  }

  Planning planning_;
  SharedAllocator allocate_shared_;
  std::function<void()> still_working_;
  ThreadTeam pool_;
  NativeCandidates native_;
  std::map<std::pair<Engine, BatchShape>, std::unique_ptr<BatchFft>> batch_ffts_;
  std::function<void()> hook_;
  Clock::time_point hook_due_;
  std::function<void()> between_items_ = [this] { call_hook_if_due(); };
};

}  // namespace

std::unique_ptr<Device> make_cpu_device(const Strategy& strategy, SharedAllocator allocate_shared,
                                        std::function<void()> still_working,
                                        std::shared_ptr<ThreadPool> pool) {
  return std::make_unique<CpuDevice>(strategy, std::move(allocate_shared), std::move(still_working),
                                     std::move(pool));
}

}  // namespace fftbench
