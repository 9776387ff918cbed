! A file is lowered once the entry needs it: for default values, a table, or a binding label.
! RUN: %same %s %S/Inputs/defaults.f90 %S/Inputs/helpers.f90 n=7 --common='--entry tune' \
! RUN:   -- --schedule=none
module tuning
contains
  subroutine tune(n, a)
    use defaults
    integer, intent(in) :: n
    real(8), intent(inout) :: a(n)
    type(settings) :: chosen(2)
    interface
      subroutine shrink(x) bind(c, name="halfway")
        real(8), intent(inout) :: x
      end subroutine
    end interface
    do i = 1, n
      a(i) = a(i)*chosen(2)%gain + chosen(1)%weights(2)*offsets(mod(i, 3) + 1)
      call shrink(a(i))
    end do
  end subroutine
end module
