! REQUIRES: cuda
! RUN: %opt %s --target=cuda:sm_90 --emit=asm | FileCheck %s --check-prefixes=CHECK,FAST --implicit-check-not=div.rn
! RUN: %opt %s --target=cuda:sm_90 --emit=asm --math=strict | FileCheck %s --check-prefixes=CHECK,STRICT
! RUN: %opt %s --target=cuda:sm_80 --emit=asm --precision=f32 | FileCheck %s --check-prefix=SINGLE --implicit-check-not=f64
! RUN: %opt %s --target=cuda:sm_90 --emit=llvm --sdf-pack='loop=i.1 columns=64 levels=4' --sdf-blocks=registers=48 \
! RUN:   --schedule=none | FileCheck %s --check-prefix=PACKED

! Every driver of CUDA 12 reads this version.
! CHECK:      .version 7.8
! CHECK-NEXT: .target sm_90
! CHECK-NOT:  .extern
! CHECK:      .entry kernel1_i_1_wide(
! CHECK:      .entry kernel1_i_1(
! CHECK:      .maxntid 128
! CHECK-DAG:  ld.global.nc
! FAST-DAG:   rcp.approx.ftz.f64
! STRICT-DAG: div.rn.f64

! SINGLE:     .target sm_80
! SINGLE-DAG: ex2.approx.ftz.f32
! SINGLE-DAG: lg2.approx.ftz.f32
! SINGLE-DAG: rcp.approx.ftz.f32

! The count is cleared, the list filled, the branch run, and the rest; barriers stand between them.
! PACKED: addrspace(3) global [256 x i32]
! PACKED: define ptx_kernel void @kernel1_i_1_tile(
! PACKED: @llvm.nvvm.barrier
! PACKED-DAG: atomicrmw add ptr addrspace(3) {{.*}}, i32 1
! PACKED-DAG: "nvvm.maxnreg"="48"
subroutine decay(n, m, a, w)
  real(8) :: a(n, m), x
  real(8), intent(in) :: w(n, m)
  do i = 1, n
    x = 1
    do k = 1, m
      if (w(i,k) > 0) a(i,k) = w(i,k)**0.3d0/(a(i,k) + 2)
      x = x*a(i,k)
      a(i,k) = x
    end do
  end do
end subroutine
