/** cuDNN 9, for neural networks: {@link org.ferrule.cuda.cudnn.CUDNN} as in C, without the functions that NVIDIA has deprecated. */
@NullMarked
package org.ferrule.cuda.cudnn;

import org.jspecify.annotations.NullMarked;
