! Arrays on a GPU as c_ptr, with a stream. It is linked with the stand-in for CUDA.
program fortran_on_gpu
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use fftbench
  implicit none

  interface
    integer(c_int) function cuda_malloc(memory, bytes) bind(c, name="cudaMalloc")
      import
      type(c_ptr) :: memory
      integer(c_size_t), value :: bytes
    end function

    integer(c_int) function cuda_copy(to, from, bytes, kind, stream) bind(c, name="cudaMemcpyAsync")
      import
      type(c_ptr), value :: to, from, stream
      integer(c_size_t), value :: bytes
      integer(c_int), value :: kind
    end function

    integer(c_int) function cuda_new_stream(stream, flags, priority) bind(c, name="cudaStreamCreateWithPriority")
      import
      type(c_ptr) :: stream
      integer(c_int), value :: flags, priority
    end function

    integer(c_int) function cuda_synchronize() bind(c, name="cudaDeviceSynchronize")
      import
    end function
  end interface

  character(*), parameter :: config = '{"shape": [4, 2], "workload": "poisson", "device": "gpu"}'
  integer(c_int), parameter :: any_direction = 4
  integer(c_size_t), parameter :: bytes = 4 * 6 * 2
  type(fftbench_block), parameter :: with_gaps = fftbench_block([1, 1, 1, 1], [4, 1, 2, 1], [1, 6, 6, 12], 0)
  type(fftbench_plan) :: plan
  type(c_ptr) :: x_on_gpu, u_on_gpu, stream
  real, target :: x(6, 2), u(6, 2)

  call MPI_Init()
  x = spread([0., 1., 0., -1., 9., 9.], 2, 2)
  u = 7
  call expect(cuda_malloc(x_on_gpu, bytes), 0, "memory for x")
  call expect(cuda_malloc(u_on_gpu, bytes), 0, "memory for u")
  call expect(cuda_new_stream(stream, 1, 0), 0, "a stream")
  call expect(fftbench_plan_create_blocks(MPI_COMM_SELF, config, with_gaps, with_gaps, plan), 0, "create")
  call expect(cuda_copy(x_on_gpu, c_loc(x), bytes, any_direction, stream), 0, "the copy of x")
  call expect(cuda_copy(u_on_gpu, c_loc(u), bytes, any_direction, stream), 0, "the copy of u")
  call expect(fftbench_execute_c_ptr(plan, fftbench_op_apply, x_on_gpu, u_on_gpu, fftbench_call(cuda_stream=stream)), 0, &
              "apply")
  call expect(cuda_copy(c_loc(u), u_on_gpu, bytes, any_direction, stream), 0, "the copy back")
  call expect(cuda_synchronize(), 0, "the wait")
  call expect(count(abs(u(1:4, :) + x(1:4, :)) < 1e-6), 8, "the solution")
  call expect(count(abs(u(5:6, :) - 7) <= 0), 4, "the gaps")
  call expect(fftbench_execute_c_ptr(plan, fftbench_op_apply, c_loc(x), u_on_gpu), 2, "an array on the host")
  call expect(fftbench_plan_destroy(plan), 0, "destroy")
  call MPI_Finalize()

contains

  subroutine expect(found, wanted, what)
    integer, intent(in) :: found, wanted
    character(*), intent(in) :: what
    if (found == wanted) return
    print *, "failed: ", what, "; ", fftbench_last_error()
    call MPI_Abort(MPI_COMM_WORLD, 1)
  end subroutine

end program
