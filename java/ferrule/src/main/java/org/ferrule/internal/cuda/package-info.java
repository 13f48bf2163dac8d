/**
 * What the checked forms of CUDA's libraries share. It depends on the driver API's classes, and is not API.
 */
@NullMarked
package org.ferrule.internal.cuda;

import org.jspecify.annotations.NullMarked;
