/** cuSOLVER's dense solvers: {@link org.ferrule.cuda.cusolver.CusolverHandle} on arrays and queues, and {@link org.ferrule.cuda.cusolver.CUSOLVER} as in C. */
@NullMarked
package org.ferrule.cuda.cusolver;

import org.jspecify.annotations.NullMarked;
