! RUN: %opt %s --sdf-blocks --emit=loops | FileCheck %s
! RUN: %opt %s --sdf-tile='loop=i.2 size=64' --sdf-sink-maps --sdf-blocks=registers=40 --emit=loops \
! RUN:   | FileCheck %s --check-prefix=TILE
! RUN: %opt %s --sdf-tile='loop=i.2 size=64' --sdf-sink-maps --emit=loops \
! RUN:   --sdf-blocks='registers=32 tile-registers=40' | FileCheck %s --check-prefixes=PLAIN,TILE
! RUN: %same %s n=11 m=7 -- --sdf-blocks --schedule=none
! RUN: not %opt %s --sdf-blocks=loop=k.2 2>&1 | FileCheck %s --check-prefix=SCAN
! RUN: not %opt %s --sdf-blocks=loop=k.3 2>&1 | FileCheck %s --check-prefix=SUM
! RUN: not %opt %s --sdf-blocks=size=1025 2>&1 | FileCheck %s --check-prefix=SIZE
! RUN: not %opt %s --sdf-blocks=registers=8 2>&1 | FileCheck %s --check-prefix=REGISTERS

! The index along the first dimension becomes the last, which neighbouring threads step through.
! CHECK:      map "i.1" k = 1 .. m, i = 1 .. n block_size 128
! CHECK:      map "i.2" i = 1 .. n block_size 128
! CHECK-NEXT:   scan "k.2"
! CHECK:      "k.3" k = 1 .. m{{$}}
! CHECK-NEXT:   map "i.3" i = 1 .. n block_size 128
! PLAIN:      map "k.1" {{.*}} registers 32
! TILE:       map "i.2.tile" {{.*}} block_size 64 registers 40
! TILE:         scan "k.2"
! TILE-NEXT:      map {{.*}} in_block
! SCAN: error: cannot make a kernel of loop 'k.2': {{.*}} in a later iteration
! SUM: error: cannot make a kernel of loop 'k.3': {{.*}}'b' is
! SIZE: error: a block's size must lie between 1 and 1024
! REGISTERS: error: the number of registers must lie between 24 and 255
subroutine nests(n, m, a, b)
  real(8) :: a(n, m), b(n)
  do i = 1, n
    do k = 1, m
      a(i,k) = a(i,k)*i + k
    end do
  end do
  do i = 1, n
    do k = 2, m
      a(i,k) = a(i,k) - a(i,k-1)
    end do
  end do
  do k = 1, m
    do i = 1, n
      b(i) = b(i) + a(i,k)
    end do
  end do
end subroutine
