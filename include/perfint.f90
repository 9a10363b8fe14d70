! Marks regions for perfint. Compile this file with the program; before glibc 2.34, link with -ldl.
!
!   use perfint
!   call perfint_region_begin("solve")
!   call perfint_region_end("solve")
!
! Trailing blanks are no part of a name. Without the preload a marker does nothing.
module perfint
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: perfint_region_begin, perfint_region_end

  abstract interface
    subroutine marker(name, length) bind(c)
      import :: c_char, c_size_t
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
    end subroutine marker
  end interface

  interface
    function dlsym(handle, symbol) bind(c, name="dlsym")
      import :: c_char, c_funptr, c_ptr
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: symbol(*)
      type(c_funptr) :: dlsym
    end function dlsym
  end interface

  ! Each is one word, so threads that race to fill it in do no harm.
  integer(c_intptr_t), parameter :: not_looked_up = -1
  integer(c_intptr_t), save :: begin_address = not_looked_up, end_address = not_looked_up

contains

  recursive subroutine perfint_region_begin(name)
    character(*), intent(in) :: name
    call mark(begin_address, "perfint_region_begin_n" // c_null_char, name)
  end subroutine perfint_region_begin

  recursive subroutine perfint_region_end(name)
    character(*), intent(in) :: name
    call mark(end_address, "perfint_region_end_n" // c_null_char, name)
  end subroutine perfint_region_end

  recursive subroutine mark(address, symbol, name)
    integer(c_intptr_t), intent(inout) :: address
    character(*), intent(in) :: symbol, name
    procedure(marker), pointer :: in_preload
    if (address == not_looked_up) address = transfer(dlsym(c_null_ptr, symbol), address)
    if (address == 0) return
    call c_f_procpointer(transfer(address, c_null_funptr), in_preload)
    call in_preload(name, int(len_trim(name), c_size_t))
  end subroutine mark

end module perfint
