! Usage: fortran MODE. Built with -DMPIFH, -DUSEMPI or -DF08. Every mode calls MPI_Init and MPI_Finalize once.
program fortran
#if defined(F08)
  use mpi_f08
#elif defined(USEMPI)
  use mpi
#endif
  implicit none
#if defined(MPIFH)
  include 'mpif.h'
#endif
  interface
    subroutine broadcast_seven_times() bind(c)
    end subroutine
  end interface
  integer :: rank, nranks, ierr, i
  character(len=16) :: mode

  call get_command_argument(1, mode)
  call MPI_Init(ierr)
  select case (mode)
  case ('counts')
    call counts()
  case ('in_place')
    call in_place()
  case ('loops')
    call loops()
  case ('barriers')
    do i = 1, 10
      call MPI_Barrier(MPI_COMM_WORLD, ierr)
    end do
  end select
  call MPI_Finalize(ierr)

contains

  ! Two ranks: the calls of counts.c. The messages are strided sections, for which a binding may build datatypes.
  subroutine counts()
    integer :: every(2), mine(1)
    integer(kind=MPI_ADDRESS_KIND) :: tag_ub
    logical :: flag
    double precision :: outbuf(20), inbuf(20), total(1), start

    start = MPI_Wtime()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
    call MPI_Comm_size(MPI_COMM_WORLD, nranks, ierr)
    if (nranks /= 2) error stop 1
    do i = 1, 3
      call MPI_Barrier(MPI_COMM_WORLD, ierr)
    end do
    outbuf = rank
    do i = 1, 4
      if (rank == 0) call MPI_Send(outbuf(1:20:2), 10, MPI_DOUBLE_PRECISION, 1, 7, MPI_COMM_WORLD, ierr)
      call MPI_Recv(inbuf, 20, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierr)
      if (rank == 1) call MPI_Send(outbuf(1:20:2), 10, MPI_DOUBLE_PRECISION, 0, 7, MPI_COMM_WORLD, ierr)
      if (nint(inbuf(10)) /= 1 - rank) error stop 2
    end do
    call MPI_Send(outbuf, 10, MPI_DOUBLE_PRECISION, MPI_PROC_NULL, 7, MPI_COMM_WORLD, ierr)
    total = 1
    do i = 1, 2
      call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierr)
    end do
    if (nint(total(1)) /= 4) error stop 3
    every(rank + 1) = 10 + rank
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, every, 1, MPI_INTEGER, MPI_COMM_WORLD, ierr)
    if (any(every /= [10, 11])) error stop 4
    mine = rank
    call MPI_Gatherv(mine, 1, MPI_INTEGER, every, [1, 1], [0, 1], MPI_INTEGER, 0, MPI_COMM_WORLD, ierr)
    if (rank == 0 .and. any(every /= [0, 1])) error stop 5
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, tag_ub, flag, ierr)
    if (.not. flag .or. tag_ub < 32767) error stop 6
    if (MPI_Wtime() < start) error stop 7
  end subroutine

  ! Four ranks: MPI_Allreduce 2 (4 and 12 bytes), MPI_Allgather 1 (4 bytes), all in place.
  subroutine in_place()
    integer :: total(1), highest(3), every(4)

    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
    total = rank
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr)
    highest = rank
    call MPI_Allreduce(MPI_IN_PLACE, highest, 3, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, ierr)
    every(rank + 1) = rank
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, every, 1, MPI_INTEGER, MPI_COMM_WORLD, ierr)
    if (total(1) /= 6 .or. any(highest /= 3) .or. any(every /= [0, 1, 2, 3])) error stop 8
  end subroutine

  ! One rank: MPI_Alltoall 100 (4 bytes); MPI_Bcast 5, and 7 from C; MPI_Sendrecv 50 (1,024 bytes), as in the ring of
  ! scenarios.c; MPI_Isend, MPI_Irecv (12 bytes, into 1,024), MPI_Waitall and MPI_Barrier 10 each; MPI_Comm_set_name 1.
  subroutine loops()
    integer, asynchronous :: outbuf(256), inbuf(256)
    integer :: length
    character(len=MPI_MAX_OBJECT_NAME) :: name
#if defined(F08)
    type(MPI_Request) :: requests(2)
#define IERROR
#else
    integer :: requests(2)
#define IERROR , ierr
#endif

    outbuf = 5
    do i = 1, 100
      call MPI_Alltoall(outbuf, 1, MPI_INTEGER, inbuf, 1, MPI_INTEGER, MPI_COMM_WORLD, ierr)
    end do
    do i = 1, 5
      call MPI_Bcast(outbuf, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr)
    end do
    call broadcast_seven_times()
    do i = 1, 50
      call MPI_Sendrecv(outbuf, 256, MPI_INTEGER, 0, 1, inbuf, 256, MPI_INTEGER, 0, 1, MPI_COMM_WORLD, &
                        MPI_STATUS_IGNORE, ierr)
    end do
    do i = 1, 10
      call MPI_Irecv(inbuf, 256, MPI_INTEGER, 0, 2, MPI_COMM_WORLD, requests(1) IERROR)
      call MPI_Isend(outbuf, 3, MPI_INTEGER, 0, 2, MPI_COMM_WORLD, requests(2) IERROR)
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE IERROR)
      call MPI_Barrier(MPI_COMM_WORLD IERROR)
    end do
    call MPI_Comm_set_name(MPI_COMM_WORLD, 'everyone', ierr)
    call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, ierr)
    if (any(inbuf /= 5) .or. name /= 'everyone') error stop 9
  end subroutine
end program
