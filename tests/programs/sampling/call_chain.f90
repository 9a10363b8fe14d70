! Computes for 0.3 s three calls deep. Right answer: the main program's total time is all of it.
program call_chain
  implicit none
  real(8) :: total
  total = 0
  call outer(total)
  if (total <= 0) error stop 1
end program

subroutine outer(total)
  real(8) :: total
  call middle(total)
  total = total + 1
end subroutine

subroutine middle(total)
  real(8) :: total
  call inner(total)
  total = total + 1
end subroutine

subroutine inner(total)
  real(8) :: total, now
  integer :: i
  now = 0
  do while (now < 0.3d0)
    do i = 1, 200000
      total = total + sqrt(total + i)
    end do
    call cpu_time(now)
  end do
end subroutine
