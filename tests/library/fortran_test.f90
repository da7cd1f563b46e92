! Fortran's order and its counting from 1, through the module mpi. The example uses mpi_f08.
program fortran_test
  use, intrinsic :: iso_c_binding
  use mpi
  use fftbench
  implicit none
  type(fftbench_plan) :: plan
  type(fftbench_block) :: in, out
  type(c_ptr) :: memory
  real(8), allocatable :: field(:, :, :), back(:, :, :)
  complex(8), pointer :: spectrum(:)
  integer :: rank, ierror, i

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)

  ! The ranks split the first axis, along which the field is 1, 2, ..., 6.
  call expect(fftbench_plan_create_boxes(MPI_COMM_WORLD, '{"shape": [6, 4, 8], "precision": "float64"}', &
                                         [1 + 3 * rank, 1, 1], [3, 4, 8], plan) == 0, "create")
  call expect(fftbench_input_block(plan, in) == 0, "input block")
  call expect(fftbench_output_block(plan, out) == 0, "output block")
  call expect(all(in%start == [1 + 3 * rank, 1, 1, 1]) .and. all(in%stride(1:3) == [1, 3, 12]), "the box")
  call MPI_Allreduce(int(out%start(1) + out%count(1) - 1), i, 1, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, ierror)
  call expect(i == 4, "the first axis is halved")
  call expect(index(fftbench_plan_config(plan), '"shape":[6,4,8]') > 0, "the config's shape")
  call expect(index(fftbench_plan_config(plan), '"axes":[1,2,3]') > 0, "the config's axes")
  allocate (field(3, 4, 8), back(3, 4, 8))
  do i = 1, 3
    field(i, :, :) = i + 3 * rank
  end do
  call expect(fftbench_alloc(plan, out%bytes, memory) == 0, "alloc")
  call c_f_pointer(memory, spectrum, [out%bytes / 16])
  call expect(fftbench_forward(plan, field, spectrum) == 0, "forward")
  if (all(out%start == 1)) call expect(abs(spectrum(2) - 32 * cmplx(-3, sqrt(27d0), 8)) < 1d-10, "the second bin")
  call expect(fftbench_inverse(plan, spectrum, back) == 0, "inverse")
  call expect(maxval(abs(back - field)) < 1d-13, "the round trip")
  call expect(fftbench_free(plan, memory) == 0, "free")
  call expect(fftbench_plan_destroy(plan) == 0, "destroy")

  call expect(fftbench_plan_create(MPI_COMM_WORLD, '{"shape": [6, 4, 8], "axes": [2, 3], "pdims": [2, 1]}', plan) == 0, &
              "create with axes")
  call expect(fftbench_output_block(plan, out) == 0, "output block")
  call expect(all(out%count == [6, 3, 4, 1]), "the first listed axis is halved")
  call expect(fftbench_plan_destroy(plan) == 0, "destroy")

  call expect(fftbench_plan_create(MPI_COMM_WORLD, '{"shape": [6], "axes": [0]}', plan) == 2, "axis 0")
  call expect(index(fftbench_last_error(), "from 1 to 3") > 0, "its message")
  call expect(len(fftbench_version()) >= 5, "the version")
  call expect(fftbench_plan_create(MPI_COMM_WORLD, '{"shape": [1, 4, 8], "kinds": "dct1"}', plan) == 2, "dct1")
  call expect(index(fftbench_last_error(), "axis 1 has one") > 0, "Fortran's axis")
  call expect(fftbench_plan_create_boxes(MPI_COMM_WORLD, '{"shape": [6, 4, 8]}', [1 + 3 * rank, 1, 1], [4, 4, 8], &
                                         plan) == 2, "a box too large")
  call expect(index(fftbench_last_error(), "(4:7, 1:4, 1:8)") > 0, "Fortran's bounds")
  call plain_arrays()
  call ghost_cells()
  call components_first()
  call derivative_by_multiply()
  call MPI_Finalize(ierror)

contains

  subroutine plain_arrays()
    real, target :: x(4, 2), u(4, 3)
    real(8) :: wide(4, 2)
    x = spread([0., 1., 0., -1.], 2, 2)
    wide = x
    u = 7
    call expect(fftbench_plan_create(MPI_COMM_SELF, '{"shape": [4, 2], "workload": "poisson"}', plan) == 0, "poisson")
    call expect(fftbench_apply(plan, x, u(:, 1:2)) == 0, "apply")
    call expect(maxval(abs(u(:, 1:2) + x)) < 1e-6 .and. all(abs(u(:, 3) - 7) <= 0), "a dense result")
    u = 7
    call expect(fftbench_apply(plan, c_loc(x), c_loc(u)) == 2, "pointers in place of arrays")
    call expect(fftbench_execute_c_ptr(plan, fftbench_op_apply, c_loc(x), c_loc(u)) == 0, "pointers")
    call expect(maxval(abs(u(:, 1:2) + x)) < 1e-6, "their result")
    call expect(fftbench_apply(plan, wide, u(:, 1:2)) == 2, "doubles")
    call expect(index(fftbench_last_error(), "float64") * index(fftbench_last_error(), "float32") > 0, "both types")
    call expect(fftbench_apply(plan, x, u(:, 1)) == 2, "an array too small")
    call expect(fftbench_plan_destroy(plan) == 0, "destroy")
  end subroutine

  ! The ranks have different numbers of them.
  subroutine ghost_cells()
    real, allocatable :: x(:, :, :), u(:, :, :), wanted(:, :, :)
    allocate (x(0:9, 0:7, 0:3), u(-rank:9, -1:8, 0:3), source=7.)
    do i = 1, 8
      x(i, 1:6, 1:2) = sin(i * acos(-1.) / 2)
    end do
    allocate (wanted, source=u)
    wanted(1:8, 1:6, 1:2) = -x(1:8, 1:6, 1:2) / 4
    call expect(fftbench_plan_create(MPI_COMM_WORLD, '{"shape": [8, 6, 4], "workload": "poisson", "pdims": [2, 1]}', &
                                     plan) == 0, "poisson")
    call expect(fftbench_apply(plan, x(1:8, 1:6, 1:2), u(1:8, 1:6, 1:2)) == 0, "sections")
    call expect(maxval(abs(u - wanted)) < 1e-6, "the interior alone")
    call expect(fftbench_execute(plan, fftbench_op_apply, x(1:8, 1:6, 1:2), u(1:8, 1:6, 1:2), &
                                 fftbench_call(adjoint=1)) == 0, "the adjoint")
    call expect(maxval(abs(u - wanted)) < 1e-6, "is the same")
    call expect(fftbench_apply(plan, x, u) == 2, "whole arrays")
    call expect(index(fftbench_last_error(), "ghost cells") > 0, "its message")
    call expect(fftbench_plan_destroy(plan) == 0, "destroy")
  end subroutine

  subroutine components_first()
    character(*), parameter :: config = '{"shape": [4, 3, 2], "batch": 3, "batch_axis": "last", "pdims": [2, 1]}'
    real :: v(3, 4, 3, 1)
    complex :: bins(3, 3, 3, 1)
    integer(c_size_t) :: bytes
    do i = 1, 3
      v(i, :, :, :) = i
    end do
    call expect(fftbench_query(config, 2, rank, in, out, bytes) == 0, "query")
    call expect(all(out%count == [3, 3, 1, 3]) .and. in%start(3) == 1 + rank .and. in%stride(1) == 3, "its blocks")
    call expect(fftbench_plan_create_blocks(MPI_COMM_WORLD, config, output=out, plan=plan) == 0, "blocks")
    call expect(fftbench_forward(plan, v, bins) == 0, "forward")
    call expect(maxval(abs(bins(:, 1, 1, 1) - (1 - rank) * [24, 48, 72])) < 1e-4, "each component's sum")
    call expect(fftbench_plan_destroy(plan) == 0, "destroy")
  end subroutine

  subroutine derivative_by_multiply()
    character(*), parameter :: config = '{"shape": [8, 6, 4], "workload": "multiply", "lengths": [2, 3, 5]}'
    real(8), parameter :: pi = acos(-1d0)
    real(8), allocatable :: x(:), k(:), weights(:)
    real, allocatable :: f(:, :, :), slope(:, :, :)
    complex, allocatable :: factor(:, :, :)
    call expect(fftbench_plan_create(MPI_COMM_WORLD, config, plan) == 0, "multiply")
    call expect(fftbench_input_block(plan, in) == 0, "input block")
    call expect(fftbench_kernel_block(plan, out) == 0, "kernel block")
    allocate (x(in%count(1)), k(out%count(1)), weights(out%count(1)), factor(out%count(1), out%count(2), out%count(3)))
    allocate (f(in%count(1), in%count(2), in%count(3)), slope(in%count(1), in%count(2), in%count(3)))
    call expect(fftbench_coordinates(plan, 1, x) == 0, "coordinates")
    call expect(fftbench_wavenumbers(plan, 1, k) == 0, "wave numbers")
    call expect(fftbench_weights(plan, 1, weights) == 0, "weights")
    call expect(all(nint(weights) == [1, 2, 2, 2, 1]), "those of the first axis")
    call expect(fftbench_wavenumbers(plan, 1, k(2:)) == 2, "too few wave numbers")
    call expect(fftbench_wavenumbers(plan, 4, k) == 2, "the batch has none")
    do i = 1, size(k)
      factor(i, :, :) = cmplx(0, k(i), 4)
    end do
    do i = 1, size(x)
      f(i, :, :) = real(sin(pi * x(i)))
    end do
    call expect(fftbench_set_kernel(plan, factor) == 0, "the factor")
    call expect(fftbench_apply(plan, f, slope) == 0, "apply")
    call expect(maxval(abs(slope(:, 1, 1) - pi * cos(pi * x))) < 1e-5, "the derivative")
    call expect(fftbench_plan_destroy(plan) == 0, "destroy")
  end subroutine

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print *, "failed: ", what, "; ", fftbench_last_error()
    call MPI_Abort(MPI_COMM_WORLD, 1, ierror)
  end subroutine

end program
