! Under OpenMP target offload, the host's copies of mapped arrays are stale.
program host
  use, intrinsic :: iso_c_binding, only: wp => c_double
  use pointwise_mod
  implicit none
  integer, parameter :: n = 1000, m = 40
  real(wp), allocatable :: a(:,:), b(:,:)

  allocate (a(n,m), source=3.0_wp)
  allocate (b(n,m), source=2.0_wp)
  call pointwise(n, m, a, b)
  print '(a,l1)', "not mapped ", all(a == 6)

  !$omp target enter data map(to: a, b)
  a = -1
  b = -1
  call pointwise(n, m, a, b)
  print '(a,l1)', "left on the device ", all(a == -1)
  !$omp target update from(a)
  print '(a,l1)', "entry ", all(a == 12)
end program
