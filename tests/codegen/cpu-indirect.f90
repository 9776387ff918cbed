! Rows that the data choose are read with one load where the lanes agree, and fetched ahead.
! RUN: %opt %s --target=cpu:x86-64-v3 --schedule=reference --emit=llvm | FileCheck %s
! DEFINE: %{builds} = -- --schedule=reference -- --sdf-vectorize=width=16 -- --sdf-vectorize=width=2
! RUN: %same %s n=37 m=5 %{builds}
! RUN: %same %s n=37 m=5 --range at=2:2 -- --schedule=reference
! CHECK-DAG: call void @llvm.prefetch
! CHECK-DAG: icmp ne <4 x i{{32|64}}>
! CHECK-DAG: insertelement <4 x double>
subroutine shifted(n, m, at, a, b, c, s)
  real(8) :: a(n, m + 3), b(n, m), c(n, m), s
  integer :: at(n)
  do k = 1, m
    do i = 1, n
      b(i,k) = a(i,k+at(i))*s
      ! The lanes that are left out would read far outside the array.
      if (at(i) == 2) c(i,k) = a(i,k+1000000*(at(i)-2))
    end do
  end do
  s = 0
end subroutine
