! Every kind of Fortran array, with sections, intrinsics and their temporaries.
! REQUIRES: flang
! RUN: mkdir -p %t.modules
! RUN: %same_fortran | FileCheck %s

module kernels
  implicit none
  real(8), allocatable :: ga(:, :), gb(:, :), gc(:, :)
  integer :: gn = 23
contains
  ! CHECK-DAG: polytile: _QMkernelsPexplicit_shape: optimized 1,
  subroutine explicit_shape(n, m, k, a, b, c)
    integer :: n, m, k, i, j, p
    real(8) :: a(n, k), b(k, m), c(n, m)
    do i = 1, n
      do j = 1, m
        c(i, j) = 0
        do p = 1, k
          c(i, j) = c(i, j) + a(i, p) * b(p, j)
        end do
      end do
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPassumed_shape: optimized 1,
  subroutine assumed_shape(a, b, c)
    real(8) :: a(:, :), b(:, :), c(:, :)
    integer :: i, j, p
    do j = 1, size(c, 2)
      do p = 1, size(a, 2)
        do i = 1, size(c, 1)
          c(i, j) = c(i, j) + a(i, p) * b(p, j)
        end do
      end do
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPcolumn_sections: optimized 1,
  subroutine column_sections(a, b, c)
    real, contiguous :: a(:, :), b(:, :), c(:, :)
    integer :: i, j, p
    do j = 1, size(c, 2)
      do p = 1, size(a, 2)
        c(:, j) = c(:, j) + a(:, p) * b(p, j)
      end do
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPmodule_arrays: optimized 1,
  subroutine module_arrays()
    integer :: i, j, p
    do j = 1, gn
      do i = 1, gn
        do p = 1, gn
          gc(i, j) = gc(i, j) + ga(i, p) * gb(p, j)
        end do
      end do
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPmodule_sections: optimized 1,
  subroutine module_sections()
    integer :: j, p
    do j = 1, gn
      gc(:, j) = 0
      do p = 1, gn
        gc(:, j) = gc(:, j) + ga(:, p) * gb(p, j)
      end do
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPdot_products: optimized 1,
  subroutine dot_products(a, b, c)
    real(8) :: a(:, :), b(:, :), c(:, :)
    integer :: i, j
    do j = 1, size(c, 2)
      do i = 1, size(c, 1)
        c(i, j) = dot_product(a(i, :), b(:, j))
      end do
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPsums_of_sections: optimized 1,
  subroutine sums_of_sections(n, d, x, c)
    integer :: n, d, i, j
    real :: x(d, n), c(n, n)
    do j = 1, n
      do i = 1, n
        c(i, j) = sqrt(sum((x(:, i) - x(:, j))**2))
      end do
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPstencil_of_sections: optimized 1,
  subroutine stencil_of_sections(n, nt, u, v)
    integer :: n, nt, t
    real(8) :: u(n, n), v(n, n)
    do t = 1, nt
      v(2:n-1, 2:n-1) = 0.25d0*(u(1:n-2, 2:n-1) + u(3:n, 2:n-1) + u(2:n-1, 1:n-2) + u(2:n-1, 3:n))
      u = v
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPsection_with_temporary: optimized 1,
  subroutine section_with_temporary(n, nt, u)
    integer :: n, nt, t
    real(8) :: u(n, n)
    do t = 1, nt
      u(2:n-1, 2:n-1) = 0.25d0*(u(1:n-2, 2:n-1) + u(3:n, 2:n-1) + u(2:n-1, 1:n-2) + u(2:n-1, 3:n))
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPleading_dimensions: optimized 1,
  subroutine leading_dimensions(m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
    integer :: m, n, k, lda, ldb, ldc, i, j, l
    real(8) :: alpha, beta, a(lda, *), b(ldb, *), c(ldc, *), t
    do j = 1, n
      if (beta == 0) then
        do i = 1, m
          c(i, j) = 0
        end do
      else if (beta /= 1) then
        do i = 1, m
          c(i, j) = beta*c(i, j)
        end do
      end if
      do l = 1, k
        t = alpha*b(l, j)
        do i = 1, m
          c(i, j) = c(i, j) + t*a(i, l)
        end do
      end do
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPperiodic: optimized 1,
  subroutine periodic(n, u, v)
    integer :: n, i, j, ip, im
    real(8) :: u(n, n), v(n, n)
    do i = 1, n
      ip = mod(i, n)+1
      im = modulo(i-2, n)+1
      do j = 1, n
        v(i, j) = u(ip, j) + u(im, j) + u(i, max(j-1, 1)) + u(i, min(j+1, n))**3
      end do
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPsmall_vectors: optimized 1,
  subroutine small_vectors(n, x, f)
    integer :: n, i, j
    real(8) :: x(3, n), f(3, n), d(3), r
    do i = 1, n
      f(:, i) = 0
      do j = 1, n
        if (i == j) cycle
        d = x(:, j) - x(:, i)
        r = sqrt(sum(d*d))
        f(:, i) = f(:, i) + d/r**3
      end do
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPevery_other: optimized 1,
  subroutine every_other(n, u)
    integer :: n, i, j, c
    real(8) :: u(0:n+1, 0:n+1)
    do c = 0, 1
      do j = 1, n
        do i = 1+mod(j+c, 2), n, 2
          u(i, j) = u(i-1, j) + u(i+1, j) + u(i, j-1)
        end do
      end do
    end do
  end subroutine

  ! CHECK-DAG: polytile: _QMkernelsPblocks: optimized 1,
  subroutine blocks(n, a, b, c)
    integer :: n, i, j, k, jj, kk
    real(8) :: a(n, n), b(n, n), c(n, n)
    do jj = 1, n, 64
      do kk = 1, n, 64
        do j = jj, min(jj+63, n)
          do k = kk, min(kk+63, n)
            do i = 1, n
              c(i, j) = c(i, j) + a(i, k) * b(k, j)
            end do
          end do
        end do
      end do
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  real :: x(23, 23), y(23, 23), z(23, 23)
  integer :: found(23)
  allocate(ga(23, 23), gb(23, 23), gc(23, 23))
  call refill()
  call explicit_shape(23, 23, 23, ga, gb, gc)
  call show()
  call refill()
  call assumed_shape(ga(2:20, :), gb, gc(3:21, :))
  call show()
  call refill()
  call column_sections(x, y, z)
  call show()
  call refill()
  call module_arrays()
  call show()
  call refill()
  call module_sections()
  call show()
  call refill()
  call dot_products(ga, gb, gc)
  call show()
  call refill()
  call sums_of_sections(23, 23, x, y)
  call show()
  call refill()
  call stencil_of_sections(23, 4, ga, gb)
  call show()
  call refill()
  call section_with_temporary(23, 4, ga)
  call show()
  call refill()
  call leading_dimensions(19, 21, 22, 2d0, ga, 23, gb, 23, 3d0, gc, 23)
  call show()
  call refill()
  call periodic(23, ga, gb)
  call show()
  call refill()
  call small_vectors(23, ga, gb)
  call show()
  call refill()
  call every_other(21, ga)
  call show()
  call refill()
  call blocks(23, ga, gb, gc)
  call show()
contains
  subroutine refill()
    integer :: at
    ga = reshape([(mod(at * at, 251) / 251d0 + 1, at = 1, 529)], [23, 23])
    gb = ga + 1
    gc = ga / 3
    x = real(ga)
    y = real(gb)
    z = real(gc)
    found = 0
  end subroutine

  subroutine show()
    print *, ga, gb, gc, x, y, z, found
  end subroutine
end program
