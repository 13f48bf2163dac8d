/** cuBLASLt, whose matrix products can add a bias and apply an activation: {@link org.ferrule.cuda.cublaslt.CUBLASLT} as in C. */
@NullMarked
package org.ferrule.cuda.cublaslt;

import org.jspecify.annotations.NullMarked;
