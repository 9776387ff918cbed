module grid_types
  implicit none
  type :: ground
    real(8) :: albedo(2) = [0.25d0, 0d0]
  end type
  type :: grid
    integer :: n
    character(len=8) :: label
    real(8), allocatable :: dz(:), unused(:,:)
    type(ground) :: surface
    real(8), pointer :: rain(:) => null()
  end type
contains
  subroutine abort_model(where, why)
    character(len=*), intent(in) :: where, why
    write (*, *) where, why
    error stop
  end subroutine
end module
