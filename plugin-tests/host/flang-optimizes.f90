! Assumed-shape arrays are optimized if they are contiguous, and give the same bits if not.
!
! REQUIRES: flang
! RUN: %compare '' %plain_flang -O3 %target -ffp-contract=off %s | FileCheck %s
! RUN: %compare 'force tile-size=4' %plain_flang -O3 %target -ffp-contract=off %s | FileCheck %s
! CHECK: multiply{{.*}}: remark: optimized: {{.*}}jammed, vectorized
! CHECK: ran:

program main
  implicit none
  integer, parameter :: sizes(5) = [0, 1, 7, 33, 203]
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  integer :: turn, n, i
  do turn = 1, size(sizes)
    n = sizes(turn)
    a = reshape([(1d0 / (1 + mod(i, 97)), i = 1, n * n)], [n, n])
    b = transpose(a) - 0.1d0
    c = a
    call multiply(a, b, c)
    call multiply(a(::2, :), b, c(::2, :))
    print *, n, iparity(transfer(c, [0_8]))
  end do
contains
  subroutine multiply(a, b, c)
    real(8), intent(in) :: a(:, :), b(:, :)
    real(8), intent(inout) :: c(:, :)
    integer :: i, j, k
    do i = 1, size(c, 1)
      do j = 1, size(c, 2)
        do k = 1, size(a, 2)
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine
end program
