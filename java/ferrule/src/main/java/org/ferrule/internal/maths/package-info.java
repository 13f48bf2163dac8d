/** What NVIDIA's maths libraries share. It may depend on the CUDA driver and runtime APIs, but on none of those libraries. */
@NullMarked
package org.ferrule.internal.maths;

import org.jspecify.annotations.NullMarked;
