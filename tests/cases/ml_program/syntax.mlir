// RUN: transformd opt

ml_program.global private @a(dense<4> : tensor<4xi32>) : tensor<?xi32>
ml_program.global private mutable @b(#ml_program.extern : tensor<4xi32>) : tensor<?xi32>
ml_program.global public mutable @"c-d" : tensor<?xi32> {x}
ml_program.subgraph @g(%a: tensor<?xi32>) -> tensor<?xi32> {
 %t = ml_program.token
 %0, %t1 = ml_program.global_load_graph @b ordering(() -> !ml_program.token) : tensor<?xi32>
 %t2 = ml_program.global_store_graph @b = %0 ordering(%t, %t1 -> !ml_program.token) : tensor<?xi32>
 %1 = ml_program.global_load @"c-d" : tensor<?xi32>
 %2 = ml_program.global_load_const @a : tensor<?xi32>
 ml_program.global_store @b = %1 : tensor<?xi32>
 ml_program.output %0 : tensor<?xi32>
}
