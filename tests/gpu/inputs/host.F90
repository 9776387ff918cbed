! Calls a = a*b in each way that the module offers. Under OpenACC the host's copies are stale, and
! the right values are still on their way to the device, on a queue.
program host
  use, intrinsic :: iso_c_binding, only: c_int64_t, wp => c_double
  use pointwise_mod
  implicit none
  integer, parameter :: n = 100000, m = 40
  real(wp), allocatable :: a(:,:), b(:,:)
  type(pointwise_context) :: context
  integer :: status

  allocate (a(n,m), b(n,m))
  a = 3
  b = 2
  call pointwise_create(context)
  call pointwise_limit_memory(context, 2_c_int64_t**24)
  call pointwise_host(n, m, a, b, context, status)
  print '(a,i0,1x,l1)', "host ", status, all(a == 6)

#ifdef _OPENACC
  a = 3
  !$acc data create(a, b)
  !$acc update device(a, b) async(1)
  call pointwise(n, m, a, b)
  print '(a,l1)', "left on the device ", all(a == 3)
  !$acc update host(a)
  print '(a,l1)', "entry ", all(a == 6)

  b = 5
  call pointwise_set_queue(context, 7)
  !$acc update device(b) async(7)
  call pointwise_launch(n, m, a, b, context, status)
  !$acc update host(a) async(7)
  !$acc wait(7)
  print '(a,i0,1x,l1)', "launch ", status, all(a == 30)
  call pointwise_wait(context, status)
  print '(a,i0)', "wait ", status
  !$acc end data
#else
  call pointwise(n, m, a, b)
  print '(a,l1)', "entry ", all(a == 12)
#endif
  call pointwise_destroy(context)
end program
