#include "mpi/parcels.h"

#include "mpi/errors.h"

namespace fftbench {
namespace {

constexpr const char* step = "making a datatype";

void add_runs(const Message& message, const Memory& memory, Index limit_bytes, std::vector<Parcel>& parcels) {
  std::byte* start = memory.address(message.view);
  const Index run_bytes = message.run_elements * message.view.element.bytes();
  for_each_run(message.view, message.run_elements, [&](Index offset) {
    for (Index first = 0; first < run_bytes; first += limit_bytes) {
      const int count = static_cast<int>(std::min(limit_bytes, run_bytes - first));
      parcels.push_back({message.peer, start + offset + first, count, MPI_BYTE});
    }
  });
}

void add_boxes(int peer, const View& view, const Memory& memory, Index limit_bytes, Datatypes& types,
               std::vector<Parcel>& parcels) {
  if (view.bytes() > limit_bytes) {
    int dim = 0;
    while (view.box.extent(dim) == 1) dim++;
    const Index parts = std::min(view.box.extent(dim), ceil_div(view.bytes(), limit_bytes));
    for (Index part = 0; part < parts; part++) {
      add_boxes(peer, view.clip(split(view.box, dim, parts, part)), memory, limit_bytes, types, parcels);
    }
  } else if (view.run_elements() == view.box.count()) {
    parcels.push_back({peer, memory.address(view), static_cast<int>(view.bytes()), MPI_BYTE});
  } else {
    parcels.push_back({peer, memory.address(view), 1, types.of_view(view)});
  }
}

}  // namespace

Datatypes::~Datatypes() {
  for (MPI_Datatype& type : types_) {
    if (type != MPI_DATATYPE_NULL) MPI_Type_free(&type);
  }
}

MPI_Datatype Datatypes::of_view(const View& view) {
  const Index run = view.run_elements();
  MPI_Datatype type = MPI_BYTE;
  int block = static_cast<int>(run * view.element.bytes());
  Index covered = 1;
  for (int dim = inner_dim; dim >= 0; dim--) {
    const Index extent = view.box.extent(dim);
    covered *= extent;
    if (extent == 1 || covered <= run) continue;
    check_mpi(
        MPI_Type_create_hvector(static_cast<int>(extent), block, view.strides[dim] * view.element.bytes(),
                                type, &types_.emplace_back(MPI_DATATYPE_NULL)),
        step);
    type = types_.back();
    block = 1;
  }
  check_mpi(MPI_Type_commit(&types_.back()), step);
  return types_.back();
}

MPI_Datatype Datatypes::displaced(const Parcel& parcel, Index offset) {
  const MPI_Aint displacement = offset;
  MPI_Datatype& type = types_.emplace_back(MPI_DATATYPE_NULL);
  check_mpi(MPI_Type_create_hindexed(1, &parcel.count, &displacement, parcel.type, &type), step);
  check_mpi(MPI_Type_commit(&type), step);
  return type;
}

std::vector<Parcel> make_parcels(const std::vector<Message>& messages, const Memory& memory,
                                 const ParcelRules& rules, Datatypes& types) {
  std::vector<Parcel> parcels;
  for (const Message& message : messages) {
    if (message.run_elements * message.view.element.bytes() >= rules.long_run_bytes) {
      add_runs(message, memory, rules.limit_bytes, parcels);
    } else {
      add_boxes(message.peer, message.view, memory, rules.limit_bytes, types, parcels);
    }
  }
  return parcels;
}

}  // namespace fftbench
