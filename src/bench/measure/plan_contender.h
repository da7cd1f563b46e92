// Our own plan as a contender. It keeps no copy of the input, so a run holds no more memory than its plan.
#pragma once

#include "bench/measure/called_plan.h"
#include "bench/measure/contender.h"

namespace fftbench {

class PlanContender final : public Contender {
 public:
  // All but the operands must outlive it.
  PlanContender(Operands operands, CalledPlan& called, const Communicator& world)
      : operands_(std::move(operands)), called_(called), world_(world) {}

  // Message buffers are wiped too: a missing wait would otherwise read the last round's equal values.
  void reset() override {
    world_.barrier();
    world_.together([&] { called_.wipe(); });
    if (called_.plan().kernel) called_.set_kernel(operands_.kernel);
    load_input();
  }

  // An fft's inverse has brought the input back.
  void restore() override {
    if (called_.problem().in_place && !called_.problem().has_spectrum()) load_input();
  }

  void wipe_input() override {
    if (!called_.problem().in_place) world_.together([&] { called_.wipe(called_.input()); });
  }

  void forward() override { called_.run(ProgramId::forward); }
  void inverse() override { called_.run(ProgramId::inverse); }
  HostBlock output(std::vector<std::byte>& spare) override { return called_.read(called_.result(), spare); }
  HostBlock roundtrip(std::vector<std::byte>& spare) override { return called_.read(called_.input(), spare); }

 private:
  void load_input() {
    world_.together([&] { called_.fill(called_.input(), operands_.input); });
  }

  Operands operands_;
  CalledPlan& called_;
  const Communicator& world_;
};

}  // namespace fftbench
