/** What OpenCL's checked forms share with the drop-in for JOCL. It depends on the C API's classes, and is not API. */
@NullMarked
package org.ferrule.internal.opencl;

import org.jspecify.annotations.NullMarked;
