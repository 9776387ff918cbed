! RUN: %opt %s --sdf-contract | FileCheck %s --implicit-check-not=math.fma
! RUN: %same %s n=99 --rtol 1e-15 -- --math=fast --sdf-contract --schedule=none
! RUN: %opt %s --math=strict --sdf-contract 2>&1 | FileCheck %s --check-prefix=STRICT --implicit-check-not=math.fma

! CHECK-COUNT-2: math.fma
! A difference of two products must be 0 where they are equal.
! CHECK: arith.subf
! STRICT: remark: sdf-contract did nothing
subroutine update(n, a, b, c)
  real(8) :: a(n), b(n), c(n)
  do i = 1, n
    a(i) = 1 - a(i)*(b(i)*c(i) - 2)
    b(i) = a(i)*c(i) - b(i)*b(i)
  end do
end subroutine
