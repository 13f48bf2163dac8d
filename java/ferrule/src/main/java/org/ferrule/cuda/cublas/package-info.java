/**
 * cuBLAS: {@link org.ferrule.cuda.cublas.CublasHandle} on arrays and queues, and {@link
 * org.ferrule.cuda.cublas.CUBLAS} as in C.
 */
@NullMarked
package org.ferrule.cuda.cublas;

import org.jspecify.annotations.NullMarked;
