; main.c has each of these in C. All take n >= 1.

define void @sweep(i64 %n, ptr %grid) {
entry:
  br label %row
row:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.end ]
  %i.next = add nsw i64 %i, 1
  %above = mul nsw i64 %i, %n
  %below = mul nsw i64 %i.next, %n
  br label %cell
cell:
  %j = phi i64 [ 0, %row ], [ %j.next, %cell ]
  %from.index = add nsw i64 %above, %j
  %from = getelementptr double, ptr %grid, i64 %from.index
  %value = load double, ptr %from
  %more = fadd double %value, 1.5
  %to.index = add nsw i64 %below, %j
  %to = getelementptr double, ptr %grid, i64 %to.index
  store double %more, ptr %to
  %j.next = add nsw i64 %j, 1
  %in.row = icmp slt i64 %j.next, %n
  br i1 %in.row, label %cell, label %row.end
row.end:
  %in.grid = icmp slt i64 %i.next, %n
  br i1 %in.grid, label %row, label %done
done:
  ret void
}

; A scalar ties two statements together.
define double @relay(i64 %n, ptr %in, ptr %out) {
entry:
  br label %produce
produce:
  %i = phi i64 [ 0, %entry ], [ %i.next, %consume ]
  %from = getelementptr double, ptr %in, i64 %i
  %value = load double, ptr %from
  %square = fmul double %value, %value
  br label %consume
consume:
  %result = fadd double %square, 1.0
  %to = getelementptr double, ptr %out, i64 %i
  store double %result, ptr %to
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, %n
  br i1 %more, label %produce, label %done
done:
  ret double %result
}

; Two loops with a work array between them that nothing else sees.
define void @stages(ptr %in, ptr %out) {
entry:
  %work = alloca [8 x double]
  br label %start
start:
  call void @llvm.lifetime.start.p0(i64 64, ptr %work)
  br label %fill
fill:
  %i = phi i64 [ 0, %start ], [ %i.next, %fill ]
  %from = getelementptr double, ptr %in, i64 %i
  %value = load double, ptr %from
  %half = fmul double %value, 0.5
  %slot = getelementptr double, ptr %work, i64 %i
  store double %half, ptr %slot
  %i.next = add nsw i64 %i, 1
  %filling = icmp slt i64 %i.next, 8
  br i1 %filling, label %fill, label %drain
drain:
  %j = phi i64 [ 0, %fill ], [ %j.next, %drain ]
  %filled = getelementptr double, ptr %work, i64 %j
  %stored = load double, ptr %filled
  %to = getelementptr double, ptr %out, i64 %j
  store double %stored, ptr %to
  %j.next = add nsw i64 %j, 1
  %draining = icmp slt i64 %j.next, 8
  br i1 %draining, label %drain, label %finish
finish:
  call void @llvm.lifetime.end.p0(i64 64, ptr %work)
  br label %done
done:
  ret void
}

declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
