! A host of three libraries, built from columns.mlir, checked.mlir and names.mlir.
program host
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use checked_mod
  use columns_mod
  use names_mod, only: awkward => merge
  implicit none
  integer, parameter :: n = 37, levels = 4, blocks = 9
  real(real64) :: q(n,levels,blocks,2), total(n,blocks)
  integer :: status, jb
  type(columns_context) :: context

  q(:,:,:,1) = 1
  q(:,:,:,2) = reshape([(jb, jb = 1, n*levels*blocks)], [n, levels, blocks])
  if (command_argument_count() > 0) call columns(1, n + 1, 1, 0d0, q(:,:,1,1), q(:,:,1,2), total(:,1))

  !$omp parallel do
  do jb = 1, blocks
    call columns(1, n, levels, 2d0, q(:,:,jb,1), q(:,:,jb,2), total(:,jb))
  end do
  if (any(q(:,:,:,1) /= q(:,:,:,2) + 2) .or. any(total /= sum(q(:,:,:,1), 2))) error stop "blocks"

  call columns_create(context)
  call check_sections()
  call columns_ctx(1, n, levels, 1d0, q(:,:,1,1), q(:,:,1,1), total(:,1), context, status)
  if (status /= 1 .or. index(columns_error(context), "overlaps") == 0) error stop "status"
  call columns_ctx(1, 0, levels, 1d0, q(1:0,:,1,1), q(1:0,:,1,1), total(1:0,1), context, status)
  if (status /= 0 .or. columns_error(context) /= "") error stop "no columns"
  call columns_release(context)
  call columns_destroy(context)
  call check_explicit_shapes()
  print '(a)', "passed"

contains

  subroutine check_sections()
    real(real64) :: want(n,levels,blocks,2)
    want = q
    want(2:20,3,1:7:2,1) = q(1:37:2,1,4:1:-1,2)
    call columns_reserve(1, 19, 4, 0d0, q(2:20,3,1:7:2,1), q(1:37:2,1,4:1:-1,2), total(19:1:-1,1), &
                         context, status)
    if (status /= 0 .or. all(q == want)) error stop "reserve"
    call columns_ctx(last=19, first=1, levels=4, factor=0d0, a=q(2:20,3,1:7:2,1), &
                     b=q(1:37:2,1,4:1:-1,2), total=total(19:1:-1,1), context=context, status=status)
    if (status /= 0 .or. any(q /= want)) error stop "sections"
    if (any(total(19:1:-1,1) /= sum(q(2:20,3,1:7:2,1), 2))) error stop "reversed"
  end subroutine

  ! An explicit shape takes a sequence of elements of any rank, as the original does.
  subroutine check_explicit_shapes()
    real :: x(2,3), y(8)
    real(real64) :: a(8), old
    logical :: flags(2)
    x = 1
    y = -1
    call checked(6, [0.0, 0.0], x, y(2))
    if (any(y(2:7) <= huge(y)) .or. y(1) /= -1 .or. y(8) /= -1) error stop "sequence"
    a = 0
    old = 2
    flags = .false.
    call awkward(.true., 2, 3_int64, 5d0, old, a, flags, 0., 0., 0., 0., 0., 0., 0., 0., 0.)
    if (a(7) /= 7 .or. sum(a) /= 7 .or. old /= 5 .or. .not. flags(1)) error stop "names"
  end subroutine
end program
