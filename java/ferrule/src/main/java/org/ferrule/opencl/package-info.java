/** OpenCL under its C names. The classes are generated, and may depend on any other package of Ferrule. */
@NullMarked
package org.ferrule.opencl;

import org.jspecify.annotations.NullMarked;
