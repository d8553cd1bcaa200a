! Fortran's side of the bridge, through the module mpi, or with -DF08 through mpi_f08. Prints the same under any MPI.
module operations
  implicit none
  integer :: real_type
contains
  subroutine larger(first, second, count, datatype)
    integer :: count, datatype
    double precision :: first(count), second(count)
    if (datatype == real_type) second = max(first, second)
  end subroutine
end module

program bindings
#ifdef F08
  use mpi_f08
#define HANDLE(kind) type(kind)
#define STATUS(name) type(MPI_Status) :: name
#define SOURCE(name) name%MPI_SOURCE
#else
  use mpi
#define HANDLE(kind) integer
#define STATUS(name) integer :: name(MPI_STATUS_SIZE)
#define SOURCE(name) name(MPI_SOURCE)
#endif
  use operations
  implicit none
  HANDLE(MPI_Comm) :: grid, none
  HANDLE(MPI_Datatype) :: row, types(14)
  HANDLE(MPI_Request) :: requests(2)
  HANDLE(MPI_Op) :: op
  STATUS(status)
  integer :: rank, ranks, e, i, left, right, index, count, dims(1), sizes(14), length
  integer(MPI_ADDRESS_KIND) :: lower, extent
  integer(1) :: small
  double precision :: a(4, 3), b(3), best(2), total
  complex(8) :: z
  logical :: flag
  character(len=MPI_MAX_OBJECT_NAME) :: name
  character(len=20) :: file
  integer, save :: turns = 0

  call MPI_Init(e)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, e)
  ! Every rank has this unit open at once.
  write (file, '(a, i0)') 'fortran-', rank
  open (10, file=file)
  turns = turns + 1

  dims = ranks
  call MPI_Cart_create(MPI_COMM_WORLD, 1, dims, [.false.], .false., grid, e)
  call MPI_Cart_shift(grid, 0, 1, left, right, e)
  write (10, *) left == MPI_PROC_NULL, right == MPI_PROC_NULL, turns
  a = reshape([(100 * rank + i, i = 1, 12)], [4, 3])
  b = 0
  call MPI_Type_vector(3, 1, 4, MPI_DOUBLE_PRECISION, row, e)
  call MPI_Type_commit(row, e)
  call MPI_Type_get_extent(row, lower, extent, e)
  requests(1) = MPI_REQUEST_NULL
  call MPI_Irecv(b, 3, MPI_DOUBLE_PRECISION, left, MPI_ANY_TAG, grid, requests(2), e)
  call MPI_Send(a(2, 1), 1, row, right, 7, grid, e)
  call MPI_Waitany(2, requests, index, status, e)
  call MPI_Get_count(status, MPI_DOUBLE_PRECISION, count, e)
  write (10, *) extent, index, count, SOURCE(status), b, requests(2) == MPI_REQUEST_NULL
  call MPI_Type_free(row, e)
  write (10, *) row == MPI_DATATYPE_NULL

  total = rank
  z = cmplx(rank, 1, 8)
  small = int(rank, 1)
  flag = rank /= 1
  best = [dble(mod(5 * rank, 3)), dble(rank)]
  call MPI_Iallreduce(MPI_IN_PLACE, total, 1, MPI_REAL8, MPI_SUM, grid, requests(1), e)
  call MPI_Allreduce(MPI_IN_PLACE, z, 1, MPI_DOUBLE_COMPLEX, MPI_PROD, grid, e)
  call MPI_Allreduce(MPI_IN_PLACE, small, 1, MPI_INTEGER1, MPI_MAX, grid, e)
  call MPI_Allreduce(MPI_IN_PLACE, flag, 1, MPI_LOGICAL, MPI_LAND, grid, e)
  call MPI_Allreduce(MPI_IN_PLACE, best, 1, MPI_2DOUBLE_PRECISION, MPI_MAXLOC, grid, e)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e)
  write (10, *) total, abs(z), small, flag, best
#ifdef F08
  call MPI_Barrier(grid)
#else
  real_type = MPI_REAL8
  call MPI_Op_create(larger, .true., op, e)
  call MPI_Allreduce(MPI_IN_PLACE, b, 3, MPI_REAL8, op, grid, e)
  write (10, *) b
#endif

  types = [MPI_BYTE, MPI_CHARACTER, MPI_LOGICAL, MPI_INTEGER, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8, MPI_REAL, &
           MPI_REAL4, MPI_COMPLEX, MPI_COMPLEX16, MPI_2INTEGER, MPI_2REAL, MPI_AINT]
  do i = 1, size(types)
    call MPI_Type_size(types(i), sizes(i), e)
  end do
  call MPI_Comm_split(grid, MPI_UNDEFINED, 0, none, e)
  call MPI_Comm_set_name(grid, 'a line  ', e)
  call MPI_Comm_get_name(grid, name, length, e)
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, extent, flag, e)
  write (10, *) sizes, none == MPI_COMM_NULL, name, length, flag, extent >= 32767, MPI_Wtime() >= 0
  call MPI_Finalize(e)
  ! The unit is left open, for the end of the rank to flush.
end program
