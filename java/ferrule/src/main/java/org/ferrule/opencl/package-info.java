/** OpenCL under its C names. Start at {@link org.ferrule.opencl.CL}. It may depend on any other package of Ferrule. */
@NullMarked
package org.ferrule.opencl;

import org.jspecify.annotations.NullMarked;
