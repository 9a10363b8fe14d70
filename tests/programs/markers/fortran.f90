! Marks regions through perfint's module and through LIKWID's Fortran interface, with padded names.
program fortran
  use perfint
  implicit none
  character(20) :: padded
  integer :: round, event_count, calls
  double precision :: events(4), seconds

  padded = "own"
  do round = 1, 3
    call perfint_region_begin(padded)
    call perfint_region_end("own")
  end do

  padded = "likwid"
  call likwid_markerInit()
  do round = 1, 4
    call likwid_markerStartRegion(padded)
    call likwid_markerStopRegion(padded)
  end do
  event_count = size(events)
  call likwid_markerGetRegion(padded, event_count, events, seconds, calls)
  call likwid_markerClose()
  print "(i0)", calls
end program fortran
