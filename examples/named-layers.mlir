// Two blocks of projections, whose ops have the names of their layers.
!tensor = tensor<1x64x64xf32>
!zero = tensor<1xf32>

func.func @encode(%x: !tensor, %weight: !tensor) -> !tensor {
  %zero = "tosa.const"() {values = dense<0.0> : !zero} : () -> !zero
  %0 = tosa.matmul %x, %weight, %zero, %zero : (!tensor, !tensor, !zero, !zero) -> !tensor loc("encoder/block.0/query")
  %1 = tosa.erf %0 : (!tensor) -> !tensor loc("encoder/block.0/activation")
  %2 = tosa.matmul %1, %weight, %zero, %zero : (!tensor, !tensor, !zero, !zero) -> !tensor loc("encoder/block.1/query")
  %3 = tosa.erf %2 : (!tensor) -> !tensor loc("encoder/block.1/activation")
  %4 = tosa.matmul %3, %weight, %zero, %zero : (!tensor, !tensor, !zero, !zero) -> !tensor loc("head")
  return %4 : !tensor
}
