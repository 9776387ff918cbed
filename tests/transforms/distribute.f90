! RUN: %opt %s --sdf-distribute --sdf-blocks --emit=loops | FileCheck %s
! RUN: %same %s n=9 m=5 l=3 -- --sdf-distribute
! RUN: not %opt %s --sdf-distribute=loop=k.2 2>&1 | FileCheck %s --check-prefix=FAILS

! What the nests share keeps its first dimension.
! CHECK:      transient row(n, l)
! CHECK:      k = 1 .. l, i = 1 .. n block_size
! CHECK-NEXT:   write row
! CHECK-NEXT: k = 1 .. l, j = 1 .. m, i = 1 .. n block_size
! CHECK-NEXT:   write a
! FAILS: error: cannot distribute loop 'k.2': it holds an error path
subroutine planes(n, m, l, a, b)
  real(8) :: a(n, m, l), b(n, l), row(n)
  do k = 1, l
    do i = 1, n
      row(i) = b(i,k)**2
    end do
    do j = 1, m
      do i = 1, n
        a(i,j,k) = a(i,j,k)*row(i)
      end do
    end do
  end do
  do k = 1, l
    if (b(1,k) > 2) error stop 'too large'
    do i = 1, n
      b(i,k) = b(i,k) + 1
    end do
  end do
end subroutine
