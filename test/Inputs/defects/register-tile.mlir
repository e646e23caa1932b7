// A register tile of `rows` x `columns` for a matmul. The default of 8x32 needs 32 AVX2 registers.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %rows = transform.tune.knob<"rows"> = 8 from options = [4, 8] -> !transform.param<i64>
    %columns = transform.tune.knob<"columns"> = 32 from options = [16, 32] -> !transform.param<i64>
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %loops:3 = transform.structured.tile_using_for %matmul tile_sizes [%rows, %columns, 1]
      : (!transform.any_op, !transform.param<i64>, !transform.param<i64>)
      -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    %func = transform.get_parent_op %tile {op_name = "func.func"} : (!transform.any_op) -> !transform.any_op
    %vector = transform.structured.vectorize_children_and_apply_patterns %func : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %vector { transform.apply_patterns.canonicalization } : !transform.any_op
    transform.apply_cse to %vector : !transform.any_op
    %fors = transform.structured.match ops{["scf.for"]} in %vector : (!transform.any_op) -> !transform.any_op
    transform.loop.hoist_loop_invariant_subsets %fors : !transform.any_op
    transform.apply_patterns to %vector {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = outerproduct
      transform.apply_patterns.vector.lower_outerproduct
      transform.apply_patterns.canonicalization
    } : !transform.any_op
    transform.yield
  }
}
