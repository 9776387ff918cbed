module scheme_types
  implicit none
  type :: surface
    real(8) :: albedo = 0.25d0
  end type
  type :: state
    real(8), allocatable :: heat(:,:)
    type(surface) :: ground
  end type
end module
