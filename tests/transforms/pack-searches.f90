! The minimum that a search has become is taken while the points are listed.
! DEFINE: %{steps} = --sdf-search-to-reduction --sdf-fuse --sdf-pack='loop=i.1 columns=4 levels=3'
! RUN: %opt %s %{steps} --emit=loops | FileCheck %s
! RUN: %same %s n=11 m=7 -- %{steps} --schedule=none

! CHECK:      map "i.1{{.*}}.sort"
! CHECK-NEXT:   map "k.1.sort"
! CHECK-NEXT:     write list, count, top
! CHECK-NEXT: map "i.1{{.*}}.list"
! CHECK-NEXT:   write a
! CHECK-NOT:  "k.1"
subroutine sparse(n, m, a, b)
  real(8) :: a(n, m), b(n), old
  integer :: top
  do i = 1, n
    top = m + 1
    do k = m, 1, -1
      old = a(i,k)
      if (old > 0) a(i,k) = sqrt(old)
      if (old > 0.5d0) top = k
    end do
    b(i) = top
  end do
end subroutine
