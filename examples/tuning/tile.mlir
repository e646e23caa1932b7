// Tiles a reduction along rows, and vectorizes it, so that each lane sums one row.
!op = !transform.any_op
!size = !transform.param<i64>

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %rows = transform.tune.knob<"rows"> options = [8, 16] -> !size
    %columns = transform.tune.knob<"columns"> options = [1, 4, 8] -> !size
    %reduction = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tile, %loops:2 = transform.structured.tile_using_for %reduction tile_sizes [%rows, %columns]
      : (!op, !size, !size) -> (!op, !op, !op)
    %function = transform.get_parent_op %tile {op_name = "func.func"} : (!op) -> !op
    %vectorized = transform.structured.vectorize_children_and_apply_patterns %function : (!op) -> !op
    transform.apply_cse to %vectorized : !op
    %fors = transform.structured.match ops{["scf.for"]} in %vectorized : (!op) -> !op
    transform.loop.hoist_loop_invariant_subsets %fors : !op
    transform.yield
  }
}
