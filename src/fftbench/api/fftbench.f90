! fftbench's distributed FFT for Fortran. The functions are those of fftbench.h, and return 0, 2 or 3 as they do.
! Shapes, bounds and axes are in Fortran's order, and count from 1.
module fftbench
  use, intrinsic :: iso_c_binding
  use mpi_f08, only: MPI_Comm
  implicit none
  private
  public :: fftbench_plan_create, fftbench_plan_create_boxes, fftbench_plan_destroy, fftbench_plan_config
  public :: fftbench_input_block, fftbench_output_block, fftbench_kernel_block, fftbench_workspace_bytes
  public :: fftbench_set_workspace, fftbench_set_stream, fftbench_alloc, fftbench_free
  public :: fftbench_forward, fftbench_inverse, fftbench_set_kernel, fftbench_apply
  public :: fftbench_plan_create_blocks, fftbench_query, fftbench_plan_warnings, fftbench_execute
  public :: fftbench_coordinates, fftbench_wavenumbers, fftbench_weights
  public :: fftbench_execute_c_ptr, fftbench_last_error, fftbench_version

  ! Fortran ignores case, so C's FFTBENCH_FORWARD would be the function of that name.
  integer(c_int), parameter, public :: fftbench_op_forward = 0, fftbench_op_inverse = 1, fftbench_op_apply = 2, &
                                       fftbench_op_set_kernel = 3

  type, bind(c), public :: fftbench_plan
    type(c_ptr) :: handle = c_null_ptr
  end type

  ! This rank's part of an array. Indices 1 to 3 are the axes, and 4 is the batch. Strides count elements.
  type, bind(c), public :: fftbench_block
    integer(c_int64_t) :: start(4), count(4), stride(4)
    integer(c_size_t) :: bytes
  end type

  type, bind(c), public :: fftbench_call
    type(c_ptr) :: workspace = c_null_ptr, cuda_stream = c_null_ptr
    integer(c_int) :: adjoint = 0
    integer(c_int64_t) :: tag = 0
  end type

  interface fftbench_plan_create_blocks
    module procedure create_blocks, create_blocks_f08
  end interface

  ! An array may be a section.
  interface
    integer(c_int) function fftbench_execute(plan, operation, in, out, call) bind(c, name="fftbench_fortran_execute")
      import
      type(fftbench_plan), intent(in) :: plan
      integer(c_int), value :: operation
      type(*), target :: in(..), out(..)
      type(fftbench_call), intent(in), optional :: call
    end function

    integer(c_int) function fftbench_forward(plan, field, spectrum) bind(c, name="fftbench_fortran_forward")
      import
      type(fftbench_plan), intent(in) :: plan
      type(*), target :: field(..), spectrum(..)
    end function

    integer(c_int) function fftbench_inverse(plan, spectrum, field) bind(c, name="fftbench_fortran_inverse")
      import
      type(fftbench_plan), intent(in) :: plan
      type(*), target :: spectrum(..), field(..)
    end function

    integer(c_int) function fftbench_apply(plan, in, out) bind(c, name="fftbench_fortran_apply")
      import
      type(fftbench_plan), intent(in) :: plan
      type(*), target :: in(..), out(..)
    end function

    integer(c_int) function fftbench_set_kernel(plan, kernel) bind(c, name="fftbench_fortran_set_kernel")
      import
      type(fftbench_plan), intent(in) :: plan
      type(*) :: kernel(..)
    end function

    integer(c_int) function fftbench_set_workspace(plan, workspace) bind(c, name="fftbench_fortran_set_workspace")
      import
      type(fftbench_plan), intent(in) :: plan
      type(*), target :: workspace(..)
    end function
  end interface

  interface fftbench_plan_create
    module procedure create, create_f08
  end interface

  interface fftbench_plan_create_boxes
    module procedure create_boxes, create_boxes_f08
  end interface

  abstract interface
    integer(c_int) function block_query(plan, block) bind(c)
      import
      type(c_ptr), value :: plan
      type(fftbench_block) :: block
    end function

    integer(c_int) function on_pointer(plan, pointer) bind(c)
      import
      type(c_ptr), value :: plan, pointer
    end function

    type(c_ptr) function text_query() bind(c)
      import
    end function
  end interface

  procedure(block_query), bind(c, name="fftbench_input_block") :: c_input_block
  procedure(block_query), bind(c, name="fftbench_output_block") :: c_output_block
  procedure(block_query), bind(c, name="fftbench_kernel_block") :: c_kernel_block
  procedure(on_pointer), bind(c, name="fftbench_set_stream") :: c_set_stream
  procedure(on_pointer), bind(c, name="fftbench_free") :: c_free
  procedure(text_query), bind(c, name="fftbench_last_error") :: c_last_error
  procedure(text_query), bind(c, name="fftbench_version") :: c_version

  interface
    integer(c_int) function c_create(comm, config, start, count, plan) bind(c, name="fftbench_plan_create_fortran")
      import
      integer(c_int), value :: comm
      character(kind=c_char) :: config(*)
      integer(c_int64_t), optional :: start(3), count(3)
      type(c_ptr) :: plan
    end function

    integer(c_int) function c_create_blocks(comm, config, input, output, plan) &
      bind(c, name="fftbench_plan_create_blocks_fortran")
      import
      integer(c_int), value :: comm
      character(kind=c_char) :: config(*)
      type(fftbench_block), optional :: input, output
      type(c_ptr) :: plan
    end function

    integer(c_int) function c_query(config, ranks, rank, input, output, bytes) bind(c, name="fftbench_query_fortran")
      import
      character(kind=c_char) :: config(*)
      integer(c_int), value :: ranks, rank
      type(fftbench_block) :: input, output
      integer(c_size_t) :: bytes
    end function

    integer(c_int) function c_execute(plan, operation, in, out, call) bind(c, name="fftbench_execute")
      import
      type(c_ptr), value :: plan, in, out
      integer(c_int), value :: operation
      type(fftbench_call), intent(in), optional :: call
    end function

    integer(c_int) function c_axis_values(plan, quantity, axis, values, count) &
      bind(c, name="fftbench_axis_values_fortran")
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: quantity, axis
      real(c_double) :: values(*)
      integer(c_int64_t), value :: count
    end function

    type(c_ptr) function c_warnings(plan) bind(c, name="fftbench_plan_warnings")
      import
      type(c_ptr), value :: plan
    end function

    integer(c_int) function c_destroy(plan) bind(c, name="fftbench_plan_destroy")
      import
      type(c_ptr), value :: plan
    end function

    type(c_ptr) function c_config(plan) bind(c, name="fftbench_plan_config")
      import
      type(c_ptr), value :: plan
    end function

    integer(c_int) function c_workspace_bytes(plan, bytes) bind(c, name="fftbench_workspace_bytes")
      import
      type(c_ptr), value :: plan
      integer(c_size_t) :: bytes
    end function

    integer(c_int) function c_alloc(plan, bytes, memory) bind(c, name="fftbench_alloc")
      import
      type(c_ptr), value :: plan
      integer(c_size_t), value :: bytes
      type(c_ptr) :: memory
    end function

    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  integer function create(comm, config, plan) result(status)
    integer, intent(in) :: comm
    character(*), intent(in) :: config
    type(fftbench_plan), intent(out) :: plan
    status = c_create(comm, trim(config) // c_null_char, plan=plan%handle)
  end function

  integer function create_f08(comm, config, plan) result(status)
    type(MPI_Comm), intent(in) :: comm
    character(*), intent(in) :: config
    type(fftbench_plan), intent(out) :: plan
    status = create(comm%MPI_VAL, config, plan)
  end function

  integer function create_boxes(comm, config, start, count, plan) result(status)
    integer, intent(in) :: comm
    character(*), intent(in) :: config
    integer, intent(in) :: start(3), count(3)
    type(fftbench_plan), intent(out) :: plan
    status = c_create(comm, trim(config) // c_null_char, int(start(3:1:-1), c_int64_t) - 1, &
                      int(count(3:1:-1), c_int64_t), plan%handle)
  end function

  integer function create_boxes_f08(comm, config, start, count, plan) result(status)
    type(MPI_Comm), intent(in) :: comm
    character(*), intent(in) :: config
    integer, intent(in) :: start(3), count(3)
    type(fftbench_plan), intent(out) :: plan
    status = create_boxes(comm%MPI_VAL, config, start, count, plan)
  end function

  integer function create_blocks(comm, config, input, output, plan) result(status)
    integer, intent(in) :: comm
    character(*), intent(in) :: config
    type(fftbench_block), intent(in), optional :: input, output
    type(fftbench_plan), intent(out) :: plan
    type(fftbench_block), allocatable :: c_input, c_output
    if (present(input)) c_input = reversed(input, -1)
    if (present(output)) c_output = reversed(output, -1)
    status = c_create_blocks(comm, trim(config) // c_null_char, c_input, c_output, plan%handle)
  end function

  integer function create_blocks_f08(comm, config, input, output, plan) result(status)
    type(MPI_Comm), intent(in) :: comm
    character(*), intent(in) :: config
    type(fftbench_block), intent(in), optional :: input, output
    type(fftbench_plan), intent(out) :: plan
    status = create_blocks(comm%MPI_VAL, config, input, output, plan)
  end function

  integer function fftbench_query(config, ranks, rank, input, output, workspace_bytes) result(status)
    character(*), intent(in) :: config
    integer, intent(in) :: ranks, rank
    type(fftbench_block), intent(out) :: input, output
    integer(c_size_t), intent(out) :: workspace_bytes
    status = c_query(trim(config) // c_null_char, ranks, rank, input, output, workspace_bytes)
    if (status /= 0) return
    input = reversed(input, 1)
    output = reversed(output, 1)
  end function

  ! From one language's order to the other's, where indices begin that much later.
  type(fftbench_block) function reversed(block, shift)
    type(fftbench_block), intent(in) :: block
    integer, intent(in) :: shift
    reversed = fftbench_block(block%start(4:1:-1) + shift, block%count(4:1:-1), block%stride(4:1:-1), block%bytes)
  end function

  ! For arrays that lie as their blocks say, such as those on a GPU.
  integer function fftbench_execute_c_ptr(plan, operation, in, out, call) result(status)
    type(fftbench_plan), intent(in) :: plan
    integer, intent(in) :: operation
    type(c_ptr), intent(in) :: in, out
    type(fftbench_call), intent(in), optional :: call
    status = c_execute(plan%handle, operation, in, out, call)
  end function

  integer function fftbench_plan_destroy(plan) result(status)
    type(fftbench_plan), intent(inout) :: plan
    status = c_destroy(plan%handle)
    plan%handle = c_null_ptr
  end function

  integer function reversed_block(query, plan, block) result(status)
    procedure(block_query) :: query
    type(fftbench_plan), intent(in) :: plan
    type(fftbench_block), intent(out) :: block
    status = query(plan%handle, block)
    if (status == 0) block = reversed(block, 1)
  end function

  integer function fftbench_input_block(plan, block) result(status)
    type(fftbench_plan), intent(in) :: plan
    type(fftbench_block), intent(out) :: block
    status = reversed_block(c_input_block, plan, block)
  end function

  integer function fftbench_output_block(plan, block) result(status)
    type(fftbench_plan), intent(in) :: plan
    type(fftbench_block), intent(out) :: block
    status = reversed_block(c_output_block, plan, block)
  end function

  integer function fftbench_kernel_block(plan, block) result(status)
    type(fftbench_plan), intent(in) :: plan
    type(fftbench_block), intent(out) :: block
    status = reversed_block(c_kernel_block, plan, block)
  end function

  integer function fftbench_coordinates(plan, axis, x) result(status)
    type(fftbench_plan), intent(in) :: plan
    integer, intent(in) :: axis
    real(c_double), intent(inout) :: x(:)
    status = c_axis_values(plan%handle, 0, axis, x, size(x, kind=c_int64_t))
  end function

  integer function fftbench_wavenumbers(plan, axis, k) result(status)
    type(fftbench_plan), intent(in) :: plan
    integer, intent(in) :: axis
    real(c_double), intent(inout) :: k(:)
    status = c_axis_values(plan%handle, 1, axis, k, size(k, kind=c_int64_t))
  end function

  integer function fftbench_weights(plan, axis, weights) result(status)
    type(fftbench_plan), intent(in) :: plan
    integer, intent(in) :: axis
    real(c_double), intent(inout) :: weights(:)
    status = c_axis_values(plan%handle, 2, axis, weights, size(weights, kind=c_int64_t))
  end function

  integer function fftbench_workspace_bytes(plan, bytes) result(status)
    type(fftbench_plan), intent(in) :: plan
    integer(c_size_t), intent(out) :: bytes
    status = c_workspace_bytes(plan%handle, bytes)
  end function

  integer function fftbench_set_stream(plan, stream) result(status)
    type(fftbench_plan), intent(in) :: plan
    type(c_ptr), intent(in) :: stream
    status = c_set_stream(plan%handle, stream)
  end function

  integer function fftbench_alloc(plan, bytes, memory) result(status)
    type(fftbench_plan), intent(in) :: plan
    integer(c_size_t), intent(in) :: bytes
    type(c_ptr), intent(out) :: memory
    status = c_alloc(plan%handle, bytes, memory)
  end function

  integer function fftbench_free(plan, memory) result(status)
    type(fftbench_plan), intent(in) :: plan
    type(c_ptr), intent(in) :: memory
    status = c_free(plan%handle, memory)
  end function

  function fftbench_plan_config(plan) result(text)
    type(fftbench_plan), intent(in) :: plan
    character(:), allocatable :: text
    text = text_at(c_config(plan%handle))
  end function

  function fftbench_plan_warnings(plan) result(text)
    type(fftbench_plan), intent(in) :: plan
    character(:), allocatable :: text
    text = text_at(c_warnings(plan%handle))
  end function

  function fftbench_last_error() result(text)
    character(:), allocatable :: text
    text = text_at(c_last_error())
  end function

  function fftbench_version() result(text)
    character(:), allocatable :: text
    text = text_at(c_version())
  end function

  function text_at(pointer) result(text)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    text = ""
    if (.not. c_associated(pointer)) return
    call c_f_pointer(pointer, letters, [c_length(pointer)])
    text = transfer(letters, repeat(" ", size(letters)))
  end function

end module
