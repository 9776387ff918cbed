module defaults
  type :: settings
    real(8) :: gain = 1.5d0, weights(2) = [0.25d0, 4d0]
  end type
  real(8), parameter :: offsets(3) = [1d0, 2d0, 3d0]
end module
