! Built and never run. A test finds each marked line again from the addresses of the code.
module heat
  implicit none
  external touch, dscal
contains
  subroutine step(data, count)
    real(8) :: data(*)
    integer :: count, index
    call relax()  ! calls relax
    !$omp parallel do
    do index = 1, count
      call touch(data(index))  ! in the parallel loop
    end do
    call dscal(count, 2d0, data, 1)
  contains
    subroutine relax()
      call touch(data(2))  ! in relax
    end subroutine
  end subroutine
end module
