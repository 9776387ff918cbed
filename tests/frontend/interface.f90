! Derived types, OPTIONAL, CHARACTER, error paths and an initialiser: through the C interface, and
! from one host that is built once on this source and once on the generated module.
! DEFINE: %{lift} = --entry scheme_run --init scheme_init --fail-call abort_model
! RUN: %opt %s %S/Inputs/grid.f90 %{lift} | FileCheck %s
! RUN: %same %s %S/Inputs/grid.f90 g_n=7 levels=4 dt=0.5 g_dz_lbound1=0 --range t=0:1 \
! RUN:   --shape g_dz=5 --shape '*=7x4' --shape profile=4 --common='%{lift}' -- --schedule=none --
! RUN: %same %s %S/Inputs/grid.f90 g_n=7 levels=4 dt=0.5 g_dz_lbound1=0 --range t=0:1 gain_present=0 \
! RUN:   flux_present=0 --shape g_dz=5 --shape '*=7x4' --shape profile=4 --common='%{lift}' --

! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: graupel-opt %s %S/Inputs/grid.f90 %{lift} --math=strict --emit=shared -o libfast.so
! RUN: gfortran -cpp -DSCHEME=scheme -ffp-contract=off %S/Inputs/grid.f90 %s %S/Inputs/host.f90 -o original
! RUN: gfortran -cpp -DSCHEME=fast_mod -std=f2008 -fcheck=all %S/Inputs/grid.f90 fast_mod.f90 \
! RUN:   %S/Inputs/host.f90 -L. -lfast -Wl,-rpath,%t -o generated
! RUN: ./original > original.txt && ./generated > generated.txt && diff original.txt generated.txt
! RUN: FileCheck %s --check-prefix=HOST < generated.txt
! HOST:      0 relax@"1"
! HOST:      1 the step must be positive
! HOST-NEXT: 2 too hot
! RUN: not ./generated stop 2>&1 | FileCheck %s --check-prefix=STOP
! STOP: scheme_run: far too cold: ... frozen

! RUN: not %opt %s %S/Inputs/grid.f90 --entry scheme_run --module-state=library 2>&1 | FileCheck %s --check-prefix=NO-INIT
! NO-INIT: error: the module variable 'nz' can change outside the entry
! RUN: not %opt %s %S/Inputs/grid.f90 --entry scheme_count --init scheme_init --module-state=library 2>&1 \
! RUN:   | FileCheck %s --check-prefix=STATE
! STATE: error: the module variable 'nz' is assigned after start-up
module scheme
  use grid_types
  implicit none
  private
  public :: scheme_init, scheme_run, scheme_count
  integer :: nz
  real(8) :: tau, base = 0.5d0
  real(8), allocatable :: weights(:)
contains
  subroutine scheme_init(levels, dt, profile, message, code)
    integer, intent(in) :: levels
    real(8), intent(in) :: dt, profile(levels)
    character(len=*), intent(out) :: message
    integer, intent(out) :: code
    message = " "
    code = 0
    nz = levels
    tau = 3*dt
    base = base*2
    allocate (weights(nz))
    weights = profile + base
  end subroutine

  ! Only the components that the entry uses become arguments.
  ! CHECK:      sdf.program @scheme_run(
  ! CHECK-NEXT:   %g_n: i32
  ! CHECK-NEXT:   %g_dz: !sdf.array<?xf64> {sdf.intent = "in"
  ! CHECK-NEXT:   %g_dz_lbound1: i32
  ! CHECK-NEXT:   %g_surface_albedo: !sdf.array<2xf64> {sdf.intent = "inout"
  ! CHECK-NEXT:   %g_rain: !sdf.array<?xf64> {sdf.intent = "inout"
  ! CHECK-NEXT:   %g_rain_present: i1
  subroutine scheme_run(g, step, t, name, message, code, gain, flux)
    type(grid), intent(inout) :: g
    real(8), value :: step
    real(8), intent(inout) :: t(g%n, nz)
    character(len=16), intent(out) :: name
    character(len=*), intent(out) :: message
    integer, intent(out) :: code
    real(8), intent(in), optional :: gain
    real(8), intent(out), optional :: flux(g%n)
    integer :: i, k

    name = 'relax@"1"'
    message = ""
    code = 0
    if (step < -1) then
      message = "the step must be positive"
      code = 1
      return
    end if
    step = step/tau
    ! CHECK: sdf.map "i.1"
    ! CHECK:   sdf.fail "too hot"
    ! CHECK:   sdf.fail "far too cold: ... frozen"
    ! CHECK:   sdf.fail "scheme_run: no number"
    do i = 1, g%n
      do k = 1, nz
        if (t(i,k) > 100) then
          code = 2
          write (message, "(a)") "too hot"
          return
        else if (t(i,k) < -100) then
          print *, "far too cold:", t(i,k)
          error stop "frozen"
        end if
        if (t(i,k) /= t(i,k)) call abort_model("scheme_run", "no number")
        t(i,k) = t(i,k) + step*weights(k)*(g%dz(k) - g%dz(k-1))
        if (present(gain)) t(i,k) = t(i,k)*gain
      end do
      call diagnose(i, flux)
      if (associated(g%rain)) g%rain(i) = g%rain(i) + t(i,1)
    end do
    g%surface%albedo(2) = g%surface%albedo(1)*step
  contains
    subroutine diagnose(column, out)
      integer, intent(in) :: column
      real(8), intent(inout), optional :: out(:)
      if (present(out)) out(column) = t(column, nz)
    end subroutine
  end subroutine

  subroutine scheme_count(more)
    integer, intent(in) :: more
    nz = nz + more
  end subroutine
end module
