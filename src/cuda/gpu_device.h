// The Device of one rank on the current GPU. All of its work runs in order on one stream.
#pragma once

#include <map>

#include "cuda/cufft_plan.h"
#include "cuda/kernel.h"
#include "cuda/layout/race.h"
#include "cuda/layout/vendor_plan.h"
#include "cuda/tasks.h"

namespace fftbench {

class Communicator;

class GpuDevice final : public Device {
 public:
  GpuDevice(const Communicator& node, std::vector<int> node_ranks, const PlanningEffort& effort);

  std::unique_ptr<Allocation> allocate(const Buffer& buffer) override;
  Index scratch_bytes(const Transform& step) override;
  void anticipate(const Plan& plan) override;
  std::unique_ptr<Task> prepare(const Step& step, const Memory& memory) override;
  std::unique_ptr<Task> combine(std::span<Task* const> tasks) override;
  Index table_bytes() const override;
  void synchronize() override;
  bool host_addressable() const override { return false; }
  void upload(const HostBlock& host, const View& view, const Memory& memory) override;
  void download(const View& view, const Memory& memory, const HostBlock& host) override;

  cudaStream_t stream() const { return stream_.get(); }

  // Called now and then while synchronize waits. It throws if the wait is in vain.
  void set_health_check(std::function<void()> check) { check_health_ = std::move(check); }

 private:
  VendorPlan vendor_plan(const Transform& step);
  const std::byte* store_table(const std::vector<std::byte>& table, LaunchList& task);

  void add_native(const Transform& step, const AddressOf& address_of, LaunchList& task);
  void add_launch(const NativeLaunch& launch, const AddressOf& address_of, LaunchList& task);
  void add_vendor(const Transform& step, const Memory& memory, const AddressOf& address_of, LaunchList& task);
  void add_elementwise(const Elementwise& work, const AddressOf& address_of, LaunchList& task);

  const Communicator& node_;
  std::vector<int> node_ranks_;
  PlanningEffort effort_;
  GpuTraits traits_;
  Stream stream_;
  KernelStore kernels_;
  std::map<FftShape, std::unique_ptr<CufftPlan>> cufft_plans_;  // Null where cuFFT refuses the shape.
  std::map<std::string, std::weak_ptr<std::byte>> tables_;      // By their contents.
  std::function<void()> check_health_;
};

}  // namespace fftbench
