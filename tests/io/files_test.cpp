#include <mpi.h>
#include <sys/resource.h>

#include <complex>
#include <csignal>
#include <random>

#include "bench/files/staged_file.h"
#include "bench/hdf5/output_file.h"
#include "bench/hdf5/pieces.h"
#include "bench/hdf5/stored_array.h"
#include "io/support.h"
#include "mpi/communicator.h"

namespace fftbench {
namespace {

namespace fs = std::filesystem;

constexpr Element real64{Scalar::float64, false};

class Files : public testing::Test {
 protected:
  static void SetUpTestSuite() { MPI_Init(nullptr, nullptr); }
  static void TearDownTestSuite() { MPI_Finalize(); }

  OutputSpec spec(const std::string& dataset, const Coord& shape) const {
    return {folder.file("a.h5"), {{dataset, real64, shape, {shape[1], shape[2], shape[3]}}}};
  }

  // Each value is its own offset.
  static Source counting(const Coord& shape) {
    return [shape](const HostBlock& block) {
      for_each_row(block.box, [&](Coord at) {
        for (; at[3] < block.box.hi[3]; at[3]++) {
          *reinterpret_cast<double*>(block.at(at)) =
              static_cast<double>(offset_of(whole(shape), dense_strides(shape), at));
        }
      });
    };
  }

  void store(const std::string& dataset, const Coord& shape) const {
    OutputFile file(spec(dataset, shape), world);
    file.write(0, counting(shape));
    file.commit();
  }

  // Reads into complex rows with padding, which must stay untouched.
  void expect_counting(const std::string& dataset, const Coord& shape, const Box& box) const {
    const Box padded = with_range(box, 3, box.lo[3], box.hi[3] + 3);
    std::vector<std::complex<double>> found(padded.count(), {-1, -1});
    auto expected = found;
    const auto block = [&](auto& values) {
      return dense_block(values.data(), {Scalar::float64, true}, padded).clip(box);
    };
    for_each_row(box, [&](const Coord& row) {
      std::fill_n(reinterpret_cast<std::complex<double>*>(block(expected).at(row)), box.extent(3), 0);
    });
    counting(shape)(block(expected));
    stored_source(std::make_shared<StoredArray>(DataSpec{Signal::file, folder.file("a.h5"), dataset}),
                  3)(block(found));
    EXPECT_TRUE(found == expected);
  }

  ScratchFolder folder;
  Communicator world{MPI_COMM_WORLD};
};

TEST(Pieces, TileTheBoxWithinTheBound) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; round++) {
    Box box;
    for (int d = 0; d < dims; d++)
      box = with_range(box, d, random() % 5, 4 + random() % (d == round % dims ? 400'000 : 6));
    Index count = 0;
    for_each_piece(box, piece_elements, [&](const Box& piece) {
      EXPECT_EQ(intersect(piece, box), piece);
      EXPECT_LE(piece.count(), piece_elements);
      EXPECT_EQ(offset_of(box, dense_strides(box.extents()), piece.lo), count);
      count += piece.count();
    });
    EXPECT_EQ(count, box.count());
  }
}

TEST_F(Files, BoxesOfManyPiecesReturnAsWritten) {
  const Coord shape{1, 3, 700, 501};
  store("/g/x", shape);
  expect_counting("/g/x", shape, whole(shape));
  expect_counting("/g/x", shape, {{0, 1, 13, 7}, {1, 3, 699, 500}});
}

TEST_F(Files, OffsetsPast32BitsAreRight) {
  // Only the last planes are written, so the file is nearly all a hole.
  const Coord shape{1, 2049, 1024, 1024};
  if (fs::space(folder.file(".")).available < std::uintmax_t{17} << 30) GTEST_SKIP() << "needs 17 GiB free";
  const Box corner{{0, 2047, 1020, 1000}, shape};
  OutputFile(spec("/x", shape), world).commit();
  const std::string path = folder.file("a.h5");
  const auto start = static_cast<Index>(H5Dget_offset(StoredArray({Signal::file, path, "/x"}).dataset()));
  const Index skipped = corner.lo[1];
  const Source last_planes = [&](HostBlock block) {
    block.box = with_range(block.box, 1, block.box.lo[1] + skipped, block.box.hi[1] + skipped);
    counting(shape)(block);
  };
  write_collectively({path, path, start + skipped * (Index{8} << 20), {1, 2, 1024, 1024}, real64},
                     last_planes, world);
  expect_counting("/x", shape, corner);
}

TEST_F(Files, ReplacingADatasetUsesItsSpaceAgain) {
  const Coord shape{1, 16, 64, 64};
  store("/x", shape);
  store("/y", shape);
  const auto bytes = fs::file_size(folder.file("a.h5"));
  for (int round = 0; round < 3; round++) store("/x", shape);
  EXPECT_LT(fs::file_size(folder.file("a.h5")), bytes + 16384);
  expect_counting("/x", shape, whole(shape));
  expect_counting("/y", shape, whole(shape));
}

TEST_F(Files, AWriteThatFailsHalfwayChangesNothing) {
  const Coord shape{1, 16, 64, 64};
  store("/x", shape);
  const std::string before = folder.read("a.h5");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{before.size() * 3 / 2, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  {
    OutputFile file(spec("/y", shape), world);
    EXPECT_EQ(folder.read("a.h5"), before);  // As a kill at this point would leave it.
    setrlimit(RLIMIT_FSIZE, &tight);
    expect_refusal([&] { file.write(0, counting(shape)); }, {"a.h5", "too large"}, ExitCode::machine);
  }
  expect_refusal([&] { check_output(spec("/y", shape), world); }, {"a.h5", "ulimit"}, ExitCode::machine);
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(folder.read("a.h5"), before);
  EXPECT_EQ(folder.file_count(), 1);
}

TEST_F(Files, ADiskThatIsTooSmallIsFoundBeforehand) {
  expect_refusal(
      [&] {
        check_output(spec("/x", {1, 65536, 65536, 65536}), world);
      },
      {"No space left"}, ExitCode::machine);
  EXPECT_EQ(folder.file_count(), 0);
}

TEST(StagedFile, KeepsLinksAndPermissions) {
  const ScratchFolder folder;
  const auto mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(folder.write("real", "old"), mode);
  fs::create_symlink("real", folder.file("link"));
  StagedFile staged(folder.file("link"), 3);
  staged.copy_old_contents();
  std::ofstream(staged.staged_path(), std::ios::app) << "new";
  staged.commit();
  EXPECT_EQ(folder.read("real"), "oldnew");
  EXPECT_TRUE(fs::is_symlink(folder.file("link")));
  EXPECT_EQ(fs::status(folder.file("real")).permissions(), mode);
}

TEST(StagedFile, YieldsToAnotherWriter) {
  const ScratchFolder folder;
  StagedFile staged(folder.write("a", "old"), 0);
  folder.write("a", "theirs");
  expect_refusal([&] { staged.commit(); }, {"another program"}, ExitCode::machine);
  EXPECT_EQ(folder.read("a"), "theirs");
}

}  // namespace
}  // namespace fftbench
