! Spends 0.3 s of CPU time three calls deep.
module heat
  implicit none
contains
  subroutine relax(x)
    real(8), intent(inout) :: x
    integer :: i
    do i = 1, 200000
      x = x * 0.999d0 + 1
    end do
  end subroutine

  subroutine sweep(x)
    real(8), intent(inout) :: x
    real :: now
    do
      call relax(x)
      call cpu_time(now)
      if (now > 0.3) exit
    end do
  end subroutine
end module

subroutine advance(x)
  use heat
  real(8), intent(inout) :: x
  call sweep(x)
end subroutine

program chain
  real(8) :: x = 0
  call advance(x)
  if (abs(x - 1000) > 1) error stop
end program
