/** cuSPARSE: {@link org.ferrule.cuda.cusparse.SparseMatrix} on arrays and queues, and {@link org.ferrule.cuda.cusparse.CUSPARSE} as in C. */
@NullMarked
package org.ferrule.cuda.cusparse;

import org.jspecify.annotations.NullMarked;
