// Whole plans on all ranks of the job, called with the buffers and streams of a caller.
#include <gtest/gtest.h>

#include "bench/job/watchdog.h"
#include "cuda/tasks.h"
#include "engine/job.h"
#include "exec/prepared_plan.h"
#include "plan/simulator/oracle.h"

namespace fftbench::testing {
namespace {

const Problem problem{.shape = {1, 8, 6, 10}, .real = false, .precision = Scalar::float64};

// Between nodes by NCCL, if the build has it.
Strategy strategy_for(Job& job, Backend backend, Engine engine) {
  const int rows = job.world().size() % 4 == 0 ? 2 : 1;
  Strategy strategy{.grid = {rows, job.world().size() / rows},
                    .backend = backend,
                    .device = DeviceKind::gpu,
                    .planning = Planning::estimate,
                    .chunks = 2};
  strategy.engines.fill(engine);
  if (job.unusable_reason(Backend::nccl, DeviceKind::gpu).empty()) strategy.between_nodes = Carrier::nccl;
  strategy.staged = strategy.carrier() == Carrier::mpi;
  return strategy;
}

class Caller {
 public:
  Caller(Job& job, const Strategy& strategy)
      : together_([&job](const std::function<void()>& work) { job.world().together(work); }),
        plan_(make_plan(problem, strategy, job.topology(), job.world().rank())),
        device_(job.make_device(strategy, job.communicators())),
        transport_(job.make_transport(strategy, job.communicators())),
        usual_(new_memory()),
        prepared_(plan_, *device_, *transport_, usual_, together_) {
    transport_->connect(plan_);
    device_->set_progress_hook([this] { transport_->progress(); });
  }

  Memory new_memory() { return allocate_memory(plan_.buffers, plan_, *device_, together_); }
  Device& device() { return *device_; }
  Call usual_call() const { return {usual_, device_->own_stream()}; }

  void enqueue(const Call& call, unsigned seed) {
    Field input = random_field(problem.shape, false, seed);
    copy_block(on_host(input, plan_.input), on_device(call, plan_.input), stream_of(call));
    wait_for(stream_of(call));
    prepared_.enqueue(ProgramId::forward, call);
  }

  // It waits for the call's stream alone.
  void expect_right(const Call& call, unsigned seed) {
    Field output(problem.shape);
    device_->synchronize(call.stream);
    copy_block(on_device(call, plan_.output), on_host(output, plan_.output), stream_of(call));
    device_->synchronize(call.stream);
    const Field input = random_field(problem.shape, false, seed);
    const Field expected = expected_output(problem, input, input);
    double squares = 0;
    for_each_index(plan_.output.box,
                   [&](const Coord& at) { squares += std::norm(output[at] - expected[at]); });
    EXPECT_LT(std::sqrt(squares), 1e-11) << "seed " << seed;
  }

  void transform(const Call& call, unsigned seed) {
    enqueue(call, seed);
    expect_right(call, seed);
  }

 private:
  static HostBlock on_host(Field& field, const View& view) {
    return dense_block(reinterpret_cast<std::byte*>(field.values.data()), view.element, whole(field.shape))
        .clip(view.box);
  }

  static HostBlock on_device(const Call& call, const View& view) {
    return {call.memory.address(view), view.element, view.box, view.strides};
  }

  Together together_;
  Plan plan_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<Transport> transport_;
  Memory usual_;
  PreparedPlan prepared_;
};

// A process connects to NCCL once.
class Calls : public ::testing::Test {
 protected:
  static void SetUpTestSuite() { job = std::make_unique<Job>(MPI_COMM_WORLD, JobRights{.owns_gpus = true}); }
  static void TearDownTestSuite() { job.reset(); }

  static bool usable(Backend backend) { return job->unusable_reason(backend, DeviceKind::gpu).empty(); }

  static inline std::unique_ptr<Job> job;
};

TEST_F(Calls, MayEachBringOtherBuffersAndAnotherStream) {
  for (const Backend backend : {Backend::mpi, Backend::nccl, Backend::peer}) {
    if (!usable(backend)) continue;
    for (const Engine engine : {Engine::native, Engine::vendor}) {
      SCOPED_TRACE(::testing::Message() << "backend " << int(backend) << ", engine " << int(engine));
      Caller caller(*job, strategy_for(*job, backend, engine));
      const Memory other_memory = caller.new_memory();
      const Stream other_stream = make_stream();
      const Call usual = caller.usual_call();
      caller.transform(usual, 1);
      caller.transform({other_memory, other_stream.get()}, 2);
      caller.transform({usual.memory, other_stream.get()}, 3);
    }
  }
}

TEST_F(Calls, ReplayAGraphOnlyOnTheBuffersThatItWasCapturedOn) {
  if (job->world().size() > 1) GTEST_SKIP() << "only a plan without exchanges is replayed";
  Strategy strategy = strategy_for(*job, Backend::mpi, Engine::native);
  strategy.engines[2] = Engine::vendor;  // More launches.
  Caller caller(*job, strategy);
  for (unsigned seed = 0; seed < 12; seed += 4) {
    const Memory memory = caller.new_memory();
    for (unsigned call = 0; call < 3; call++) caller.transform({memory, nullptr}, seed + call);
    caller.transform(caller.usual_call(), seed + 3);
  }
}

// In these the first rank runs ahead, and a failure shows as a time-out.
class PeerCalls : public Calls {
 protected:
  void SetUp() override {
    if (job->world().size() == 1) GTEST_SKIP() << "it takes several ranks";
    if (!usable(Backend::peer) || (job->node_count() > 1 && !usable(Backend::nccl)))
      GTEST_SKIP() << "this job lacks CUDA IPC or NCCL";
    set_timeout(60);
  }
};

TEST_F(PeerCalls, ReturnBeforeTheOtherRanksHaveBegun) {
  const Communicator& world = job->world();
  for (const Engine engine : {Engine::native, Engine::vendor}) {
    Caller caller(*job, strategy_for(*job, Backend::peer, engine));
    const Call call = caller.usual_call();
    caller.transform(call, 1);  // CUDA may wait for the GPU when it first loads a kernel.
    if (world.is_root()) caller.enqueue(call, 2);
    world.barrier("the first rank to enqueue a whole transform");
    if (!world.is_root()) caller.enqueue(call, 2);
    caller.expect_right(call, 2);
  }
}

TEST_F(PeerCalls, LetMessagesMoveWhileTheHostWaits) {
  const Communicator& world = job->world();
  Caller caller(*job, strategy_for(*job, Backend::peer, Engine::native));
  const Call call = caller.usual_call();
  caller.transform(call, 1);
  bool met = false;
  const auto meet = [&] {
    if (!std::exchange(met, true)) world.barrier("the first rank to call its progress hook");
  };
  caller.device().set_progress_hook(meet);
  if (!world.is_root()) meet();
  caller.transform(call, 2);
  EXPECT_TRUE(met);
}

}  // namespace
}  // namespace fftbench::testing
