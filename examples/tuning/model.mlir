// A linear layer, followed by the statistics of a layer normalization; see docs/tuning.md.
#each = affine_map<(row, column) -> (row, column)>
#row = affine_map<(row, column) -> (row)>
!activation = tensor<64x1024xf32>
!statistic = tensor<64xf32>

func.func @forward(%x: tensor<64x32xf32>) -> (!statistic, !statistic) {
  %zero = arith.constant 0.0 : f32
  %weight = arith.constant dense<0.25> : tensor<32x1024xf32>
  %empty = tensor.empty() : !activation
  %init = linalg.fill ins(%zero : f32) outs(%empty : !activation) -> !activation
  %y = linalg.matmul ins(%x, %weight : tensor<64x32xf32>, tensor<32x1024xf32>)
      outs(%init : !activation) -> !activation loc("linear")
  %rows = tensor.empty() : !statistic
  %zeros = linalg.fill ins(%zero : f32) outs(%rows : !statistic) -> !statistic
  %sum, %squares = linalg.generic {indexing_maps = [#each, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%y : !activation) outs(%zeros, %zeros : !statistic, !statistic) {
  ^bb0(%element: f32, %s: f32, %q: f32):
    %square = arith.mulf %element, %element : f32
    %next_s = arith.addf %s, %element : f32
    %next_q = arith.addf %q, %square : f32
    linalg.yield %next_s, %next_q : f32, f32
  } -> (!statistic, !statistic) loc("norm/moments")
  return %sum, %squares : !statistic, !statistic
}
