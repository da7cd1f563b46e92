// The Device of one rank on the current GPU.
#pragma once

#include <map>

#include "cuda/arena.h"
#include "cuda/cufft/cufft_plan.h"
#include "cuda/cufft/vendor_plan.h"
#include "cuda/launches.h"
#include "cuda/native/race.h"

namespace fftbench {

class GpuDevice final : public Device {
 public:
  explicit GpuDevice(const GpuContext& context, Planning planning);

  void reserve(std::span<const Buffer> buffers) override;
  std::unique_ptr<Allocation> allocate(const Buffer& buffer) override;
  Index scratch_bytes(const Transform& step) override;
  void anticipate(const Plan& plan) override;
  std::unique_ptr<Task> prepare(const Step& step, const Memory& trial) override;
  std::unique_ptr<Task> combine(std::span<Task* const> tasks) override;
  Index table_bytes() const override { return tables_.bytes(); }
  StreamHandle own_stream() const override { return stream_.get(); }
  void synchronize(StreamHandle stream) override;
  void check_health(StreamHandle stream) override;
  bool host_addressable() const override { return false; }
  void upload(const HostBlock& host, const View& view, const Memory& memory) override;
  void download(const View& view, const Memory& memory, const HostBlock& host) override;
  void set_progress_hook(const std::function<void()>& hook) override { hook_ = hook; }

 private:
  int rank() const;
  VendorPlan vendor_plan(const Transform& step);
  Launch fastest_native(const Transform& step, const Memory& trial);
  void add_vendor(const Transform& step, std::vector<Launch>& launches);
  void check_work(cudaError_t status) const;
  void copy_with_host(const HostBlock& source, const HostBlock& target);

  GpuContext context_;
  PlanningEffort effort_;
  GpuTraits traits_ = current_traits();
  Stream stream_ = make_stream();
  KernelStore kernels_{traits_.architecture};
  TableStore tables_{stream_.get()};
  std::map<FftShape, std::unique_ptr<CufftPlan>> cufft_plans_;  // Null where cuFFT refuses the shape.
  std::string cufft_refusal_;                                   // The latest.
  bool has_native_ = false;
  std::function<void()> hook_;
};

}  // namespace fftbench
