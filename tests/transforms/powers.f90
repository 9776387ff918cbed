! RUN: %opt %s --entry shared --sdf-powers | FileCheck %s --check-prefix=SHARED --implicit-check-not=math.log2 --implicit-check-not=math.exp2 --implicit-check-not=math.powf
! RUN: %same %s n=99 --range a=0.01:9 --rtol 1e-14 --common='--entry shared' -- --math=fast
! RUN: %opt %s --entry shared --math=strict --sdf-powers 2>&1 | FileCheck %s --check-prefix=STRICT
! SHARED: math.log2
! SHARED-COUNT-3: math.exp2
! STRICT: remark: sdf-powers did nothing
subroutine shared(n, a, b)
  real(8) :: a(n), b(n), root
  do i = 1, n
    root = (2/a(i))**(1/3d0)
    b(i) = a(i)**0.7d0 + root**(-3.5d0) + b(i)*exp(b(i))**1.5d0*a(i)**0.1d0
  end do
end subroutine

! No operand is taken to be positive: two negative factors have a positive product, a negative
! base may have an integer exponent, and 0 stays 0.
! RUN: %same %s n=99 --range a=-3:-0.1 --range b=-3:-0.1 --rtol 1e-14 --common='--entry signs' -- --math=fast
subroutine signs(n, a, b, c, d)
  real(8) :: a(n), b(n), c(n), d(n)
  do i = 1, n
    c(i) = (a(i)*b(i))**0.3d0 + (exp(a(i))*max(c(i), 0d0))**0.4d0
    d(i) = max(0.5d0*exp(a(i)), 3*b(i)**real(mod(i, 4), 8)/exp(d(i)))**1.1d0
  end do
end subroutine

! A positive value is computed in the logarithm's domain, with one exponential in place of three.
! RUN: %opt %s --entry limited --sdf-powers | FileCheck %s --check-prefix=LIMITED --implicit-check-not=math.exp
! RUN: %same %s n=99 --rtol 1e-14 --common='--entry limited' -- --math=fast
! LIMITED: math.exp2
subroutine limited(n, a, b)
  real(8) :: a(n), b(n)
  do i = 1, n
    b(i) = min(3*exp(a(i)), max(10**b(i)/exp(a(i))**3, 0.2d0))
  end do
end subroutine

! A factor that only meets other exponentials goes into them, past their constants.
! RUN: %opt %s --entry factor --sdf-powers | FileCheck %s --check-prefix=FACTOR --implicit-check-not=math.exp
! RUN: %same %s n=99 --range a=0.01:9 --range b=0.01:9 --rtol 1e-14 --common='--entry factor' -- --math=fast
! FACTOR-COUNT-2: math.exp2
subroutine factor(n, a, b, c)
  real(8) :: a(n), b(n), c(n), scale, speed
  do i = 1, n
    scale = a(i)**0.6d0
    speed = 3*b(i)**0.1d0
    a(i) = c(i)*scale*speed
    b(i) = 3*(b(i) + 1)**0.1d0*scale
  end do
end subroutine
