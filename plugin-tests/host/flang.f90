! flang runs both passes, and takes options after -mllvm.
!
! REQUIRES: flang
! RUN: env POLYTILE_LOG=polytile::plugin=trace %flang -O2 -mllvm -polytile-force -c %s -o %t.o 2>&1 | FileCheck %s
! CHECK: force: true
! CHECK: polytile-decide on clear_
! CHECK: polytile-define on the module

subroutine clear(x)
  real :: x
  x = 0
end subroutine
