! The array assignments that flang leaves to its run-time library.
! REQUIRES: flang
! RUN: mkdir -p %t.modules
! RUN: %same_fortran | FileCheck %s
!
! By default the lower bounds are guessed to be equal, which allows tiles across the steps.
! RUN: env POLYTILE_OPTIONS='report remarks' %flang -O3 -march=native -ffp-contract=off -module-dir %t.modules %s -o %t 2>&1 \
! RUN:   | FileCheck %s --check-prefix=REMARK
! RUN: %t 2> %t.report | diff %t.plain.txt -
! RUN: FileCheck %s --check-prefix=DEFAULT < %t.report

module kernels
  implicit none
  real(8), allocatable :: u(:, :), v(:, :)
  type pair
    integer :: steps = 3
    integer(2), allocatable :: a(:, :, :), b(:, :, :)
  end type
contains
  ! CHECK-DAG: polytile: _QMkernelsPcopy_back: optimized 4,
  ! REMARK: _QMkernelsPcopy_back: remark: optimized: {{.*}}skewed, tiled
  ! DEFAULT: polytile: _QMkernelsPcopy_back: optimized 2, too small 1, overlap 0, assumption 1,
  subroutine copy_back(n, steps)
    integer, value :: n, steps
    integer :: t, i, j
    do t = 1, steps
      do j = 2, n - 1
        do i = 2, n - 1
          v(i, j) = 0.25d0 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))
        end do
      end do
      u = v
    end do
  end subroutine

  ! The target has to be allocated first, then has another shape, and at last fits.
  ! CHECK-DAG: polytile: _QMkernelsPmay_allocate: optimized 1, too small 0, overlap 0, assumption 2,
  subroutine may_allocate(n)
    integer, value :: n
    integer :: t, i, j
    do t = 1, 3
      do j = 1, n
        do i = 1, n
          v(i, j) = v(i, j) + t * i
        end do
      end do
      u = v
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPthrough_a_temporary: optimized 1,
  subroutine through_a_temporary(steps)
    integer, value :: steps
    integer :: t
    do t = 1, steps
      u = u - 0.5d0 * v
      v(2:9, 2:9) = v(2:9, 2:9) + u(1:8, 3:10)
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPcomponents: optimized 1,
  subroutine components(p)
    type(pair) :: p
    integer :: t
    do t = 1, p%steps
      p%b(2:, :, :) = p%a(:size(p%a, 1) - 1, :, :) + p%a(2:, :, :)
      p%a = p%b
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPborders: optimized 1,
  subroutine borders(n, steps, w)
    integer, value :: n, steps
    real(8) :: w(n, n)
    integer :: t
    do t = 1, steps
      w(1, :) = w(2, :)
      w(:, n) = w(:, n - 1)
      w(2:n - 1, 2:n - 1) = w(2:n - 1, 2:n - 1) + w(1:n - 2, 3:n)
    end do
  end subroutine

  ! As plain loops, the first and the last would read what they have just stored.
  subroutine shifts(n, steps, w)
    integer, value :: n, steps
    real(8) :: w(n, n)
    integer :: t
    do t = 1, steps
      w(2:n, :) = w(1:n - 1, :)
    end do
    do t = 1, steps
      w(:, 1:n - 1) = w(:, 2:n)
    end do
    do t = 1, steps
      w(:, t) = w(t + 1, :)
    end do
    do t = 1, steps
      if (w(t, t) /= 0) w(2:n, t) = w(1:n - 1, t)
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  type(pair) :: p
  integer :: i
  call refill(21, 1, 1)
  call copy_back(21, 5)
  call show()
  call refill(1000, 1, 1)
  call copy_back(1000, 40)
  call show()
  call refill(1000, 0, 0)
  call copy_back(999, 40)
  call show()
  call refill(1000, 0, 1)
  call copy_back(999, 40)
  call show()
  call refill(21, 1, 1)
  deallocate (u)
  call may_allocate(21)
  call show()
  u = v(1:20, :)
  call may_allocate(21)
  call show()
  call may_allocate(21)
  call show()
  call through_a_temporary(4)
  call show()
  call borders(21, 4, u)
  call shifts(21, 4, v)
  call show()
  p%a = reshape([(int(mod(i * i, 97), 2), i = 1, 210)], [7, 6, 5])
  p%b = p%a
  call components(p)
  print *, p%a, p%b
contains
  subroutine refill(n, first_of_u, first_of_v)
    integer :: n, first_of_u, first_of_v, at
    if (allocated(u)) deallocate (u, v)
    allocate (u(first_of_u:first_of_u + n - 1, n), v(first_of_v:first_of_v + n - 1, n))
    u(:, :) = reshape([(mod(at * 37, 251) / 251d0, at = 1, n * n)], [n, n])
    v(:, :) = u + 1
  end subroutine

  subroutine show()
    print *, lbound(u), ubound(u), sum(transfer(u, [1_4]) / 1024_8), sum(transfer(v, [1_4]) / 1024_8)
  end subroutine
end program
