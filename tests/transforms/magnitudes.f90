! Finite input gives no NaN where the source gives a number: 0**0 is 1, a product with an
! underflowed factor is 0 whatever its sign, and a power of an underflow is 0.
! RUN: %same %s n=99 --rtol 1e-13 --common='--entry underflow' -- --math=fast
subroutine underflow(n, a, b, c, d, e)
  real(8) :: a(n), b(n), c(n), d(n), e(n), tau
  do i = 1, n
    tau = huge(tau)
    if (b(i) > 0) tau = 1 + b(i)
    a(i) = exp(-tau)**max(a(i), 0d0)
    b(i) = exp(-merge(2000, 20, b(i) > 0)*1d0)**0.001d0
    c(i) = (exp(-tau)*merge(-1d0, 1d0, tau > 9))**0.3d0
    d(i) = (2*(tau*tau)**max(d(i)*merge(0, 1, tau > 9), 0d0))**0.3d0
    e(i) = (exp(-tau)**mod(i, 3))**0.7d0
  end do
end subroutine

! Each difference is exactly 0, and must not become negative.
! RUN: %same %s n=99 dx=49 --common='--entry edges' -- --math=fast
subroutine edges(n, dx, a, b, c)
  real(8) :: dx, a(n), b(n), c(n), x
  do i = 1, n
    x = i
    a(i) = sqrt(x**3 - (x*x)**1.5d0)
    b(i) = (2*(49*x/dx) - 2*x)**0.3d0
    c(i) = sqrt(log10(10d0**mod(i, 16)) - mod(i, 16))
  end do
end subroutine

! A plain sum under a power leaves the functions in it inline.
! RUN: %opt %s --entry growth --emit=llvm | FileCheck %s --check-prefix=INLINE --implicit-check-not=@pow --implicit-check-not=@exp
! INLINE: graupel_kernel_run
subroutine growth(n, dt, rate, mass)
  real(8) :: dt, rate(n), mass(n)
  mass = (dt*rate*exp(-mass) + mass**0.666d0)**1.5d0
end subroutine

! The reciprocal of HUGE would be flushed to zero.
! RUN: %same %s n=99 --common='--entry by_huge' -- --math=fast
subroutine by_huge(n, a, b)
  real(8) :: a(n), b(n), s
  s = huge(s)
  if (n > 5000) s = b(1)
  a = (a*1d307)/s
end subroutine

! Only what may be read before a rounding is kept exact, and not a later value of the same array.
! RUN: %opt %s --entry later --sdf-estimate | FileCheck %s
! CHECK: arith.divf %{{[^ ]*}}, %dx : f64
! CHECK: arith.divf %{{[^ ]*}}, %dt fastmath<arcp>
subroutine later(n, dx, dt, table, t)
  real(8) :: dx, dt, table(99), t(n), total
  total = 0
  do i = 1, n
    total = total + table(int(t(i)/dx))
    t(i) = total/dt
  end do
end subroutine
