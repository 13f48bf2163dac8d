/** NCCL, for communication between GPUs: {@link org.ferrule.cuda.nccl.NCCL} as in C. */
@NullMarked
package org.ferrule.cuda.nccl;

import org.jspecify.annotations.NullMarked;
